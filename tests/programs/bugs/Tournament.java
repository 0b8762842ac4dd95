// Students' bugs on `tournament`. The argument picks one.
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Scanner;

public class Tournament {
  static boolean saysLess(Scanner in, String bug) {
    if (bug.equals("next-line")) return in.nextLine().equals("<");
    if (bug.equals("first-letter")) return in.nextLine().charAt(0) == '<';
    return bug.equals("compares-references") ? in.next() == "<" : in.next().equals("<");
  }

  public static void main(String[] arguments) {
    Scanner in = new Scanner(System.in);
    int n = in.nextInt();
    in.nextInt();
    ArrayList<String> path = new ArrayList<>();
    for (int x = 1; x <= n; x++) {
      int k = path.size();
      for (; k > 0; k--) {
        System.out.println(String.join(" ", "compare", String.valueOf(x), path.get(k - 1)));
        if (!saysLess(in, arguments[0])) break;
      }
      path.add(k, String.valueOf(x));
    }
    path.add(0, "answer");
    boolean flushes = !arguments[0].equals("last-flush");
    new PrintWriter(System.out, flushes).println(String.join(" ", path));
  }
}
