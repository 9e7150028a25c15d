// A random player for the JSON protocol. It needs nothing but a C++ compiler.
//
//     g++ -O2 -o bot random_player.cpp
//     damier match json:./bot random
//
// Each line of input is a view of the game; answer with one line when it is your turn. Print
// anything else to std::cerr, where `--log DIR` keeps it.

#include <iostream>
#include <random>
#include <string>
#include <vector>

// A JSON value. An object has `keys` and `items`, an array `items`, and any other has `text`.
struct Json {
    std::string text;
    std::vector<std::string> keys;
    std::vector<Json> items;

    const Json &operator[](const std::string &key) const {
        static const Json null{"null", {}, {}};
        for (size_t i = 0; i < keys.size(); i++)
            if (keys[i] == key) return items[i];
        return null;
    }
    bool is_null() const { return text == "null"; }

    // Reads one value and moves `at` past it. Strings keep their escapes.
    static Json read(const char *&at) {
        Json value;
        skip(at);
        if (*at == '{' || *at == '[') {
            bool is_object = *at++ == '{';
            for (skip(at); *at != '}' && *at != ']'; skip(at)) {
                if (is_object) value.keys.push_back(read(at).text);
                value.items.push_back(read(at));
            }
            at++;
        } else if (*at == '"') {
            const char *start = ++at;
            while (*at != '"') at += *at == '\\' ? 2 : 1;
            value.text.assign(start, at++);
        } else {
            while (*at != ',' && *at != '}' && *at != ']' && *at != ' ') value.text += *at++;
        }
        return value;
    }
    static void skip(const char *&at) {
        while (*at == ' ' || *at == ',' || *at == ':') at++;
    }
};

// Picks one of the legal moves. Your AI goes here.
const Json &choose(const Json &view) {
    int pieces = 0, kings = 0;
    for (const Json &row : view["board"].items)
        for (const Json &cell : row.items)
            if (!cell.is_null() && cell["player"].text == view["you"].text) {
                pieces++;
                kings += cell["king"].text == "true";
            }
    long milliseconds = view["clock"].is_null() ? -1 : std::stol(view["clock"]["you"].text);
    std::cerr << pieces << " pieces, " << kings << " kings, " << milliseconds << " ms\n";

    static std::mt19937 rng{std::random_device{}()};
    const std::vector<Json> &moves = view["legalMoves"].items;
    return moves[rng() % moves.size()];
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        const char *at = line.c_str();
        Json view = Json::read(at);
        if (view["isYourTurn"].text != "true") continue;
        const Json &move = choose(view);
        std::string captures;
        for (const Json &square : move["captures"].items)
            captures += (captures.empty() ? "" : ",") + square.text;
        // std::endl flushes the line, without which the referee would wait for ever.
        std::cout << R"({"type":"move","from":)" << move["from"].text << R"(,"to":)"
                  << move["to"].text << R"(,"captures":[)" << captures << "]}" << std::endl;
    }
}
