"""Serves on stdin and stdout from a flash image, with as little else in the heap as can be."""

import os
import sys

import flash_image

flash_image.vfs.mount(flash_image.littlefs(sys.argv[1]), "/flash")
flash_image.vfs.mount(flash_image.vfs.VfsPosix("device"), "/lib")
os.chdir("/flash")
try:
    __import__("relations_store").serve()
except EOFError:
    pass
