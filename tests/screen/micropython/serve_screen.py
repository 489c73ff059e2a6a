"""Serves from a flash image, with the screen. A second argument is code that breaks something."""

import os
import sys

import flash_image

flash_image.vfs.mount(flash_image.littlefs(sys.argv[1]), "/flash")
flash_image.vfs.mount(flash_image.vfs.VfsPosix("device"), "/lib")
os.chdir("/flash")
if sys.argv[2]:
    exec(sys.argv[2])
try:
    __import__("relations_screen").serve()
except EOFError:
    pass
