#!/bin/sh
# A case is n and m, and then its seed.
mkdir -p in
place=0
while read -r seed; do
    printf '%d %d\n%d\n' $((10 + seed * 7 % 40)) $((1 + seed / 3 % 2)) "$seed" \
        >"in/$(printf %04d "$place").txt"
    place=$((place + 1))
done <"$1"
