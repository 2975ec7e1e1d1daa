class Sums {
    int best(int[] a) {
        return best(a, 0);
    }

    int best(int[] a, int from) {
        int run = 0, top = 0;
        for (int i = from; i < a.length; i++) {
            run = Math.max(a[i], run + a[i]);
            top = Math.max(top, run);
        }
        return top;
    }
}
