import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A random player for the JSON protocol. It needs nothing but a JDK.
 *
 * <pre>
 * javac RandomPlayer.java
 * damier match "json:java RandomPlayer" random
 * </pre>
 *
 * Each line of input is a view of the game; answer with one line when it is your turn. Print
 * anything else to System.err, where --log DIR keeps it.
 */
public class RandomPlayer {
    private static final Random RANDOM = new Random();

    /** Picks one of the legal moves. Your AI goes here. */
    static Json choose(Json view) {
        int pieces = 0;
        int kings = 0;
        for (Json row : view.get("board").items) {
            for (Json cell : row.items) {
                if (!cell.isNull() && cell.get("player").text.equals(view.get("you").text)) {
                    pieces++;
                    kings += cell.get("king").text.equals("true") ? 1 : 0;
                }
            }
        }
        Json clock = view.get("clock");
        long milliseconds = clock.isNull() ? -1 : Long.parseLong(clock.get("you").text);
        System.err.println(pieces + " pieces, " + kings + " kings, " + milliseconds + " ms");

        List<Json> moves = view.get("legalMoves").items;
        return moves.get(RANDOM.nextInt(moves.size()));
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json view = new Json(line.toCharArray(), 0);
            if (view.get("isYourTurn").text.equals("true")) {
                Json move = choose(view);
                List<String> captures = new ArrayList<>();
                for (Json square : move.get("captures").items) {
                    captures.add(square.text);
                }
                System.out.println("{\"type\":\"move\",\"from\":" + move.get("from").text
                        + ",\"to\":" + move.get("to").text + ",\"captures\":" + captures + "}");
            }
        }
    }

    /** A JSON value. An object has keys and items, an array items, and any other has text. */
    static final class Json {
        final List<String> keys = new ArrayList<>(0);
        final List<Json> items = new ArrayList<>(0);
        String text = "";
        private int at;

        /** Reads the value that starts at an index. Strings keep their escapes. */
        Json(char[] line, int start) {
            at = start;
            if (line[at] == '{' || line[at] == '[') {
                for (at++; skip(line) != '}' && line[at] != ']';) {
                    Json next = new Json(line, at);
                    at = next.at;
                    if (line[start] == '{' && keys.size() == items.size()) {
                        keys.add(next.text);
                    } else {
                        items.add(next);
                    }
                }
                at++;
            } else if (line[at] == '"') {
                for (at++; line[at] != '"';) {
                    at += line[at] == '\\' ? 2 : 1;
                }
                text = new String(line, start + 1, at++ - start - 1);
            } else {
                while (line[at] != ',' && line[at] != '}' && line[at] != ']' && line[at] != ' ') {
                    at++;
                }
                text = new String(line, start, at - start);
            }
        }

        private char skip(char[] line) {
            while (line[at] == ' ' || line[at] == ',' || line[at] == ':') {
                at++;
            }
            return line[at];
        }

        Json get(String key) {
            return items.get(keys.indexOf(key));
        }

        boolean isNull() {
            return text.equals("null");
        }
    }
}
