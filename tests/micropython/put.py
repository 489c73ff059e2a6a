"""Writes a file into a flash image: put.py IMAGE NAME TEXT."""

import sys

import flash_image

_, image, name, text = sys.argv
flash_image.vfs.mount(flash_image.littlefs(image), "/flash")
with open("/flash/" + name, "w") as file:
    file.write(text)
