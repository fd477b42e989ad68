"""Always goes on to the nearest unvisited point."""

import sys


def main() -> None:
    count, _side = map(int, input().split())
    unvisited = {index: tuple(map(int, input().split())) for index in range(count)}
    x, y = unvisited[0]
    while unvisited:
        _, nearest = min(
            (abs(x - point[0]) + abs(y - point[1]), index)
            for index, point in unvisited.items()
        )
        x, y = unvisited.pop(nearest)
        print(nearest)
    print(f"[DATA] last_x = {x}", file=sys.stderr)


if __name__ == "__main__":
    main()
