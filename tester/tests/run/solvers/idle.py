"""A solver that follows the whole protocol and plants nothing."""


def main() -> None:
    side, *flower = input().split()
    for _ in range(int(side)):
        input()
    while input().split() != flower:
        input()
        print(0, flush=True)


main()
