"""As serve.py, but as a program that has made an update, and so has loaded all of the library."""

import os
import sys

import flash_image

flash_image.vfs.mount(flash_image.littlefs(sys.argv[1]), "/flash")
flash_image.vfs.mount(flash_image.vfs.VfsPosix("device"), "/lib")
os.chdir("/flash")
relations_store = __import__("relations_store")
relations_store.Store().update("self", important=["woke up"])
try:
    relations_store.serve()
except EOFError:
    pass
