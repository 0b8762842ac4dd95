import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;

/** The base class of a solution that is written as `class Solution`. It speaks the protocol. */
class Relation {
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));

    public boolean compare(int a, int b) {
        System.out.println(new StringBuilder("compare ").append(a).append(' ').append(b));
        System.out.flush();
        return receive().equals("<");
    }

    private static String receive() {
        try {
            return INPUT.readLine();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void main(String[] arguments) {
        int n = Integer.parseInt(receive().split(" ")[0]);
        StringBuilder answer = new StringBuilder("answer");
        for (int element : new Solution().specialSort(n)) answer.append(' ').append(element);
        System.out.println(answer);
    }
}
