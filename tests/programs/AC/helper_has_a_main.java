class FastReader {
    public static void main(String[] arguments) {
        System.out.println("a self-test");
    }
}

class Main {
    public static void main(String[] arguments) {
        System.out.println("answer 1 2");
    }
}
