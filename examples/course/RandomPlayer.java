import java.io.IOException;
import java.util.List;
import java.util.Random;

/**
 * A random player for the course protocol. It is run once for each move.
 *
 * <pre>
 * javac RandomPlayer.java State.java
 * damier match "course:java RandomPlayer" random
 * </pre>
 */
public class RandomPlayer {
    public static void main(String[] args) throws IOException {
        State state = new State(args[args.length - 1]);
        List<List<Integer>> moves = state.legalMoves();
        State.send(moves.get(new Random().nextInt(moves.size()))); // Your AI goes here.
    }
}
