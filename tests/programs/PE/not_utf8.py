import os

os.write(2, b"\xfe \x1b[2J <b>\x00\n")
os.write(1, b"\xff\x1b[31m<script>\n")
