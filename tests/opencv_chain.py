"""What twincv fuses, as separate calls of OpenCV."""

import cv2
import numpy as np


def letterbox(bgr, width=640, height=640):
    ratio = min(width / bgr.shape[1], height / bgr.shape[0])
    columns, rows = round(bgr.shape[1] * ratio), round(bgr.shape[0] * ratio)
    left, top = (width - columns) // 2, (height - rows) // 2
    canvas = np.full((height, width, 3), 114, np.uint8)
    rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    canvas[top : top + rows, left : left + columns] = cv2.resize(rgb, (columns, rows))
    return canvas.transpose(2, 0, 1).astype(np.float32) / np.float32(255)


def to_nv12(bgr):
    height, width = bgr.shape[0] // 2 * 2, bgr.shape[1] // 2 * 2
    i420 = cv2.cvtColor(bgr[:height, :width], cv2.COLOR_BGR2YUV_I420)
    return np.vstack([i420[:height], i420[height:].reshape(2, -1).T.reshape(-1, width)])
