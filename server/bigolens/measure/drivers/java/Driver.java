package bigolens;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Answers the runner's requests. runners/base.py describes them. */
public final class Driver {
    private static final long STACK_BYTES = 256L << 20;
    private static final PrintStream ANSWERS = System.out;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    /** Keeps the work from being optimised away. */
    static volatile Object result;

    private final Executable function;
    private final Method generator;
    private final boolean needsReceiver;

    /** The arguments are the class, name and parameter types of the function, and then those of the generator. */
    private Driver(String[] task) throws ReflectiveOperationException {
        function = find(task[0], task[1], task[2]);
        generator = task[3].isEmpty() ? null : (Method) find(task[3], task[4], task[5]);
        needsReceiver = function instanceof Method && !Modifier.isStatic(function.getModifiers());
    }

    public static void main(String[] task) {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        if (!Boolean.parseBoolean(task[6])) Guard.install();
        System.setErr(System.out);
        new Thread(null, () -> serve(task, requests), "measured", STACK_BYTES).start();
    }

    private static void serve(String[] task, BufferedReader requests) {
        try {
            Driver driver = new Driver(task);
            answer("{}");
            driver.answerAll(requests);
        } catch (Throwable error) {
            answer(failure(error));
        }
        Runtime.getRuntime().halt(0);
    }

    private void answerAll(BufferedReader requests) throws IOException {
        for (String line; (line = requests.readLine()) != null; ) {
            List<?> request = (List<?>) new Json(line).value();
            try {
                answer(timed(((Number) request.get(0)).doubleValue(), (List<?>) request.get(1)));
            } catch (Throwable error) {
                answer(failure(error));
            }
        }
    }

    static void answer(String line) {
        ANSWERS.println(line);
        ANSWERS.flush();
    }

    private String timed(double effort, List<?> data) throws ReflectiveOperationException {
        long wall = Long.MAX_VALUE, cpu = Long.MAX_VALUE, end = System.nanoTime() + (long) (effort * 1e9);
        do {
            List<Object> given = generator == null ? built(data) : generated(data);
            Object receiver = needsReceiver ? given.remove(0) : null;
            Object[] arguments = given.toArray();
            long used = THREADS.getCurrentThreadCpuTime(), before = System.nanoTime();
            result = function instanceof Method
                ? ((Method) function).invoke(receiver, arguments)
                : ((Constructor<?>) function).newInstance(arguments);
            wall = Math.min(wall, System.nanoTime() - before);
            cpu = Math.min(cpu, THREADS.getCurrentThreadCpuTime() - used);
        } while (System.nanoTime() < end);
        return "{\"wall\": " + wall / 1e9 + ", \"cpu\": " + cpu / 1e9 + "}";
    }

    /** The data for the receiver's constructor comes first. */
    private List<Object> built(List<?> data) throws ReflectiveOperationException {
        int forReceiver = data.size() - function.getParameterCount();
        List<Object> given = Values.arguments(function, data.subList(forReceiver, data.size()));
        if (needsReceiver) given.add(0, Values.instance(function.getDeclaringClass(), data.subList(0, forReceiver)));
        return given;
    }

    private List<Object> generated(List<?> sizes) throws ReflectiveOperationException {
        boolean isStatic = Modifier.isStatic(generator.getModifiers());
        Object owner = isStatic ? null : Values.instance(generator.getDeclaringClass(), List.of());
        Object made = generator.invoke(owner, Values.arguments(generator, sizes).toArray());
        List<Object> given = new ArrayList<>(made.getClass() == Object[].class ? Arrays.asList((Object[]) made) : List.of(made));
        boolean lacksReceiver = needsReceiver && given.size() == function.getParameterCount();
        if (lacksReceiver) given.add(0, Values.instance(function.getDeclaringClass(), List.of()));
        return given;
    }

    /** Of its overloads, that with the most parameter types spelled as in `types`. */
    private static Executable find(String owner, String name, String types) throws ReflectiveOperationException {
        Class<?> declaring = Class.forName(owner);
        String[] wanted = types.isEmpty() ? new String[0] : types.split(",");
        boolean isConstructor = name.equals("<init>");
        Executable best = null;
        int mostAlike = -1;
        for (Executable each : isConstructor ? declaring.getDeclaredConstructors() : declaring.getDeclaredMethods()) {
            Class<?>[] own = each.getParameterTypes();
            if (each.isSynthetic() || own.length != wanted.length || !(isConstructor || each.getName().equals(name))) continue;
            int alike = 0;
            for (int at = 0; at < own.length; at++) alike += own[at].getSimpleName().equals(wanted[at]) ? 1 : 0;
            if (alike > mostAlike) {
                best = each;
                mostAlike = alike;
            }
        }
        if (best == null) throw new NoSuchMethodException(name);
        best.setAccessible(true);
        return best;
    }

    private static String failure(Throwable error) {
        while (error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError) error = error.getCause();
        String place = where(error);
        if (error instanceof StackOverflowError) {
            return "{\"cause\": \"stack\", \"error\": " + Json.quoted("overflowed the stack" + place) + "}";
        }
        String detail = error.getMessage() == null ? "" : ": " + error.getMessage();
        return "{\"error\": " + Json.quoted("threw " + error.getClass().getSimpleName() + place + detail) + "}";
    }

    /** The nearest line of the user's. */
    static String where(Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().matches("(bigolens|jdk)\\..*")) {
                return " at " + frame.getFileName() + ":" + frame.getLineNumber();
            }
        }
        return "";
    }
}
