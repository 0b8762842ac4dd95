import java.io.PrintWriter;
import java.util.Scanner;

public class NoFlush {
    public static void main(String[] arguments) {
        Scanner in = new Scanner(System.in);
        PrintWriter out = new PrintWriter(System.out);
        in.nextLine();
        out.println("compare 1 2");
        in.nextLine();
    }
}
