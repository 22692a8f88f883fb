engine: main.cpp board.hpp
	g++ -std=c++17 -O2 -Wall -Wextra -Werror -o $@ main.cpp
