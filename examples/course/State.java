import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the course protocol's state file, lists the legal moves of checkers, and prints one.
 *
 * <p>You always start on squares 1 to 12 and move towards 32. A move is a list of squares: where it
 * starts, then each square that it lands on.
 */
public class State {
    /** Columns to the right and rows down; a man uses the first two. */
    private static final int[][] WAYS = {{-1, 1}, {1, 1}, {-1, -1}, {1, -1}};

    /** By square: "p" your man, "pk" your king, "o" and "ok" the opponent's, "e" empty. */
    public final String[] board = new String[33];
    public final int moveCount;
    /** Seconds; 0 without a clock. */
    public final int timeLeft;
    public final List<Integer> previousMove = new ArrayList<>();

    public State(String path) throws IOException {
        Map<String, List<String>> values = new HashMap<>();
        for (String line : Files.readAllLines(Path.of(path))) {
            List<String> words = List.of(line.replaceAll("[()']", " ").trim().split("\\s+"));
            values.put(words.get(1), words.subList(2, words.size()));
        }
        board[0] = "-";
        for (int square = 1; square <= 32; square++) {
            board[square] = values.get("the-board").get(square - 1);
        }
        moveCount = Integer.parseInt(values.get("move-count").get(0));
        timeLeft = Integer.parseInt(values.get("time-left").get(0));
        for (String square : values.get("opponent-prev-move")) {
            previousMove.add(Integer.parseInt(square));
        }
    }

    /** The square that many columns and rows away, or 0 if that is off the board. */
    public static int neighbour(int square, int right, int down) {
        int row = (square - 1) / 4;
        int x = 2 * ((square - 1) % 4) + 1 - row % 2 + right;
        int y = row + down;
        return x >= 0 && x < 8 && y >= 0 && y < 8 ? 4 * y + x / 2 + 1 : 0;
    }

    /** The jumps if there are any, as jumping is compulsory; else the steps. */
    public List<List<Integer>> legalMoves() {
        List<List<Integer>> steps = new ArrayList<>();
        List<List<Integer>> jumps = new ArrayList<>();
        for (int square = 1; square <= 32; square++) {
            addJumps(List.of(square), new HashSet<>(), jumps);
            for (int way = 0; way < ways(square); way++) {
                int to = neighbour(square, WAYS[way][0], WAYS[way][1]);
                if (board[to].equals("e")) {
                    steps.add(List.of(square, to));
                }
            }
        }
        return jumps.isEmpty() ? steps : jumps;
    }

    private int ways(int square) {
        return board[square].equals("pk") ? 4 : board[square].equals("p") ? 2 : 0;
    }

    private void addJumps(List<Integer> path, Set<Integer> taken, List<List<Integer>> jumps) {
        int start = path.get(0);
        int at = path.get(path.size() - 1);
        boolean ended = path.size() > 1;
        for (int way = 0; way < ways(start); way++) {
            int over = neighbour(at, WAYS[way][0], WAYS[way][1]);
            int to = neighbour(at, 2 * WAYS[way][0], 2 * WAYS[way][1]);
            boolean free = board[to].equals("e") || to == start;
            if (free && board[over].startsWith("o") && taken.add(over)) {
                List<Integer> longer = new ArrayList<>(path);
                longer.add(to);
                addJumps(longer, taken, jumps);
                taken.remove(over);
                ended = false;
            }
        }
        if (ended) {
            jumps.add(path);
        }
    }

    /** Prints a move for the referee. */
    public static void send(List<Integer> move) {
        String landings = move.subList(1, move.size()).toString().replaceAll("[\\[\\],]", "");
        boolean isStep = Math.abs(move.get(1) - move.get(0)) <= 5;
        String target = isStep ? landings : "(" + landings + ")";
        System.out.println("(SEND-MOVE-TO-SERVER " + move.get(0) + " " + target + ")");
    }
}
