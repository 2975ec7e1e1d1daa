import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;

class Routes {
    static int[] stopsFrom(List<List<Integer>> lines, int start) {
        int[] stops = new int[lines.size()];
        Arrays.fill(stops, -1);
        stops[start] = 0;
        Queue<Integer> waiting = new ArrayDeque<>();
        waiting.add(start);
        while (!waiting.isEmpty()) {
            int station = waiting.poll();
            for (int next : lines.get(station)) {
                if (stops[next] == -1) {
                    stops[next] = stops[station] + 1;
                    waiting.add(next);
                }
            }
        }
        return stops;
    }

    static String describe(List<String> stations) {
        String text = "";
        for (String station : stations) {
            text += station + " > ";
        }
        return text;
    }
}
