cmake_minimum_required(VERSION 3.16)
project(letterbox LANGUAGES CXX)

find_package(twincv 0.1 REQUIRED)

add_executable(letterbox letterbox.cc)
target_link_libraries(letterbox PRIVATE twincv::twincv)
