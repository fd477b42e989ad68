// A solver that follows the whole protocol and plants nothing.
#include <iostream>
#include <string>

int main() {
    int side = 0, flower_row = 0, flower_col = 0, row = 0, col = 0;
    std::string text;
    std::cin >> side >> flower_row >> flower_col;
    for (int line = 0; line < side; ++line) std::cin >> text;
    while (std::cin >> row >> col && (row != flower_row || col != flower_col)) {
        std::getline(std::cin >> std::ws, text);
        std::cout << 0 << std::endl;
    }
}
