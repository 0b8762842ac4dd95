public class SleepsInAThread {
    public static void main(String[] arguments) throws Exception {
        new Thread(() -> {
            try {
                System.out.println("compare 1 2");
                Thread.sleep(600);
                System.out.println("answer 1 2");
            } catch (InterruptedException error) {
                throw new RuntimeException(error);
            }
        }).start();
        System.in.readAllBytes();
    }
}
