//! plan_hash.c in Rust.
//!
//!   rustc --edition 2021 plan_hash.rs -L FOLDER_OF_THE_LIBRARY
//!   plan_hash plan.json 1366 768 < frame.nv12

use std::error::Error;
use std::ffi::{c_void, CStr, CString};
use std::io::Read;
use std::os::raw::c_char;
use std::ptr::{null, null_mut};

#[repr(C)]
struct Tensor {
    data: *mut u8,
    device: [i32; 2],
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *mut i64,
    strides: *mut i64,
    byte_offset: u64,
}

/// The first members of twincv_images. Those that are left out have their defaults.
#[repr(C)]
struct Images {
    struct_size: usize,
    tensors: *const Tensor,
    count: i64,
    planes: i32,
    format: *const c_char,
}

type Handle = *mut c_void;

#[link(name = "twincv_c")]
extern "C" {
    fn twincv_last_message() -> *const c_char;
    fn twincv_context_create(options: *const c_void, context: *mut Handle) -> i32;
    fn twincv_context_destroy(context: Handle);
    fn twincv_plan_load(path: *const c_char, plan: *mut Handle) -> i32;
    fn twincv_plan_destroy(plan: Handle);
    fn twincv_plan_output_hash(plan: Handle, context: Handle, hash: *mut c_char) -> i32;
    fn twincv_plan_output(plan: Handle, images: &Images, out: &mut Tensor, shape: *mut i64) -> i32;
    fn twincv_plan_run(plan: Handle, context: Handle, images: &Images, out: &Tensor, placements: *mut c_void) -> i32;
}

fn check(status: i32) -> Result<(), Box<dyn Error>> {
    match status {
        0 => Ok(()),
        _ => Err(unsafe { CStr::from_ptr(twincv_last_message()) }.to_string_lossy().into()),
    }
}

fn bytes_on_cpu(data: *mut u8, shape: &mut [i64]) -> Tensor {
    let (ndim, shape) = (shape.len() as i32, shape.as_mut_ptr());
    Tensor { data, device: [1, 0], ndim, code: 1, bits: 8, lanes: 1, shape, strides: null_mut(), byte_offset: 0 }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    if arguments.len() != 4 {
        return Err("usage: plan_hash plan.json WIDTH HEIGHT < frame.nv12".into());
    }
    let (width, height): (u16, u16) = (arguments[2].parse()?, arguments[3].parse()?);
    let mut frame_shape = [i64::from(height) * 3 / 2, i64::from(width)];
    let mut pixels = vec![0; (frame_shape[0] * frame_shape[1]) as usize];
    std::io::stdin().read_exact(&mut pixels)?;
    let frame = bytes_on_cpu(pixels.as_mut_ptr(), &mut frame_shape);
    let (path, format) = (CString::new(arguments[1].as_str())?, CString::new("nv12")?);
    let struct_size = std::mem::size_of::<Images>();
    let images = Images { struct_size, tensors: &frame, count: 1, planes: 0, format: format.as_ptr() };

    let (mut plan, mut context, mut hash, mut shape) = (null_mut(), null_mut(), [0; 17], [0; 4]);
    let mut tensor = bytes_on_cpu(null_mut(), &mut []);
    unsafe {
        check(twincv_plan_load(path.as_ptr(), &mut plan))?;
        check(twincv_context_create(null(), &mut context))?;
        check(twincv_plan_output_hash(plan, context, hash.as_mut_ptr()))?;
        check(twincv_plan_output(plan, &images, &mut tensor, shape.as_mut_ptr()))?;
        let mut values = vec![0; shape.iter().product::<i64>() as usize * tensor.bits as usize / 8];
        tensor.data = values.as_mut_ptr();
        check(twincv_plan_run(plan, context, &images, &tensor, null_mut()))?;
        let step = |sum: u64, &byte: &u8| (sum ^ u64::from(byte)).wrapping_mul(0x100000001B3);
        let fnv1a = values.iter().fold(0xCBF29CE484222325, step);
        println!("{} {fnv1a:016x}", CStr::from_ptr(hash.as_ptr()).to_str()?);
        twincv_context_destroy(context);
        twincv_plan_destroy(plan);
    }
    Ok(())
}
