"""A program that uses all of the API on a flash image: program.py IMAGE."""

import sys

import flash_image

flash_image.vfs.mount(flash_image.littlefs(sys.argv[1]), "/flash")
relations_store = __import__("relations_store")
for name in relations_store.characters("/flash"):
    store = relations_store.Store("/flash", name)
    store.update("owner", pinned=["そば"], aliases=["さくら"], closeness=0.96)
    count = sum(1 for _ in store.targets())
    print(name, count, store.get("さくら", "closeness"), *store.newest("さくら", "likes", 3))
