// Students' bugs on `tournament`. The argument picks one.
import java.util.ArrayList;
import java.util.Scanner;

public class Tournament {
  public static void main(String[] arguments) {
    Scanner in = new Scanner(System.in);
    int n = in.nextInt();
    in.nextInt();
    ArrayList<String> path = new ArrayList<>();
    for (int x = 1; x <= n; x++) {
      int k = path.size();
      for (; k > 0; k--) {
        System.out.println(String.join(" ", "compare", String.valueOf(x), path.get(k - 1)));
        boolean less = arguments[0].equals("next-line") ? in.nextLine().equals("<") : in.next() == "<";
        if (!less) break;
      }
      path.add(k, String.valueOf(x));
    }
    path.add(0, "answer");
    System.out.println(String.join(" ", path));
  }
}
