"""Opens the boxes in turn, whatever they pay."""


def main() -> None:
    boxes, turns = map(int, input().split())
    for turn in range(turns):
        print(turn % boxes, flush=True)
        input()


if __name__ == "__main__":
    main()
