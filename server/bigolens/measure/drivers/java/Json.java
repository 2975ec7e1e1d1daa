package bigolens;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the runner's JSON, which has no spaces and escapes only quotes and backslashes. The JDK has no reader. */
final class Json {
    private final String text;
    private int at;

    Json(String text) {
        this.text = text;
    }

    Object value() {
        char first = text.charAt(at);
        if (first == '"') return string();
        if (first == '[') {
            List<Object> items = new ArrayList<>();
            while (hasMore()) items.add(value());
            return items;
        }
        if (first == '{') {
            Map<String, Object> fields = new LinkedHashMap<>();
            while (hasMore()) {
                String name = string();
                at++;
                fields.put(name, value());
            }
            return fields;
        }
        int start = at;
        while (",]}".indexOf(text.charAt(at)) < 0) at++;
        if (Character.isLetter(first)) return first == 'n' ? null : (Object) (first == 't');
        String number = text.substring(start, at);
        return number.indexOf('.') < 0 && number.indexOf('e') < 0 ? (Object) Long.valueOf(number) : Double.valueOf(number);
    }

    /** Steps over a bracket or a comma. */
    private boolean hasMore() {
        if ("]}".indexOf(text.charAt(at++)) >= 0) return false;
        boolean isEmpty = "]}".indexOf(text.charAt(at)) >= 0;
        if (isEmpty) at++;
        return !isEmpty;
    }

    private String string() {
        StringBuilder read = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) read.append(text.charAt(text.charAt(at) == '\\' ? ++at : at));
        at++;
        return read.toString();
    }

    static String quoted(String message) {
        String shortened = message.substring(0, Math.min(message.length(), 300));
        return '"' + shortened.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("[^ -~]", " ") + '"';
    }
}
