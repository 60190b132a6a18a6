/** Survives bad kernels while the JVM takes signals of its own, for null, division and the stack. */
public class Host {
    static native int survive();

    static int[] nothing;
    static int zero;

    static int descend() { return descend() + 1; }

    static void expect(Class<? extends Throwable> kind, Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (kind.isInstance(thrown)) return;
        }
        throw new AssertionError(kind);
    }

    static void round() {
        int failed = survive();
        if (failed != 0) throw new AssertionError("kernel " + failed);
        expect(NullPointerException.class, () -> nothing[0]++);
        expect(ArithmeticException.class, () -> zero = 1 / zero);
        expect(StackOverflowError.class, Host::descend);
        System.gc();
    }

    public static void main(String[] args) throws InterruptedException {
        System.load(args[0]);
        for (int i = 0; i < 3; i++) {
            Thread other = new Thread(Host::round);
            other.start();
            round();
            other.join();
        }
        System.out.println("survived");
    }
}
