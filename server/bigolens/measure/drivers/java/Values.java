package bigolens;

import java.lang.reflect.*;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.*;

/** Builds values of the declared types from the plain data of inputs/making.py. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Values {
    private static final Class<?>[] USUAL_CLASSES = {
        ArrayList.class, HashSet.class, TreeSet.class, ArrayDeque.class, HashMap.class, TreeMap.class
    };
    private static final Map<Class<?>, Map<String, Field>> FIELDS = new HashMap<>();
    private static final Map<Class<?>, Constructor<?>[]> CONSTRUCTORS = new HashMap<>();

    /** Those of the linked structure that is being built. */
    private List<Object> nodes = List.of();

    static List<Object> arguments(Executable function, List<?> data) throws ReflectiveOperationException {
        List<Object> built = new ArrayList<>();
        for (Type type : function.getGenericParameterTypes()) built.add(new Values().build(type, data.get(built.size())));
        return built;
    }

    static Object instance(Class<?> type, List<?> data) throws ReflectiveOperationException {
        for (Constructor<?> each : constructors(type)) {
            if (each.getParameterCount() == data.size()) return each.newInstance(arguments(each, data).toArray());
        }
        return blank(type);
    }

    private Object build(Type type, Object data) throws ReflectiveOperationException {
        Class<?> raw = erased(type);
        if (raw.isArray()) {
            Type item = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType() : raw.getComponentType();
            return array(item, (List<?>) data);
        }
        if (raw.isPrimitive() || raw.getName().startsWith("java.")) {
            if (data instanceof List) return collection(type, raw, (List<?>) data);
            return data instanceof Number ? number(raw, (Number) data) : text(raw, data);
        }
        if (data instanceof Long) return (Long) data < 0 ? null : nodes.get(((Long) data).intValue());
        if (data instanceof Map && raw.getSuperclass().getName().equals("java.lang.Record")) {
            return instance(raw, new ArrayList<>(((Map<?, ?>) data).values()));
        }
        return records(raw, data instanceof Map ? List.of(data) : (List<?>) data);
    }

    private Object array(Type item, List<?> data) throws ReflectiveOperationException {
        if (item == int.class) { // Most inputs are this, and reflection is slow.
            int[] numbers = new int[data.size()];
            for (int at = 0; at < numbers.length; at++) numbers[at] = ((Number) data.get(at)).intValue();
            return numbers;
        }
        Object array = Array.newInstance(erased(item), data.size());
        for (int at = 0; at < data.size(); at++) Array.set(array, at, build(item, data.get(at)));
        return array;
    }

    private Object collection(Type type, Class<?> raw, List<?> data) throws ReflectiveOperationException {
        Type[] parts = {Object.class, Object.class};
        if (type instanceof ParameterizedType) parts = ((ParameterizedType) type).getActualTypeArguments();
        if (raw == Map.Entry.class) return Map.entry(build(parts[0], data.get(0)), build(parts[1], data.get(1)));
        Class<?> concrete = raw;
        for (Class<?> usual : USUAL_CLASSES) {
            if (concrete.isInterface() && raw.isAssignableFrom(usual)) concrete = usual;
        }
        Object made = concrete.getConstructor().newInstance();
        for (Object item : data) {
            if (made instanceof Map) {
                ((Map) made).put(build(parts[0], ((List<?>) item).get(0)), build(parts[1], ((List<?>) item).get(1)));
            } else {
                ((Collection) made).add(build(parts[0], item));
            }
        }
        return made;
    }

    private static Object number(Class<?> raw, Number number) {
        if (raw == long.class || raw == Long.class) return number.longValue();
        if (raw == double.class || raw == Double.class) return number.doubleValue();
        if (raw == float.class || raw == Float.class) return number.floatValue();
        if (raw == short.class || raw == Short.class) return number.shortValue();
        if (raw == byte.class || raw == Byte.class) return number.byteValue();
        if (raw == BigInteger.class) return BigInteger.valueOf(number.longValue());
        if (raw == BigDecimal.class) return BigDecimal.valueOf(number.longValue());
        return number.intValue();
    }

    private static Object text(Class<?> raw, Object data) {
        if (raw == char.class || raw == Character.class) return ((String) data).charAt(0);
        if (raw == StringBuilder.class) return new StringBuilder((String) data);
        if (raw == StringBuffer.class) return new StringBuffer((String) data);
        return data;
    }

    private Object records(Class<?> type, List<?> data) throws ReflectiveOperationException {
        Values inner = new Values();
        inner.nodes = new ArrayList<>();
        for (int at = 0; at < data.size(); at++) inner.nodes.add(blank(type));
        for (int at = 0; at < data.size(); at++) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) data.get(at)).entrySet()) {
                Field field = fields(type).get(entry.getKey());
                field.set(inner.nodes.get(at), inner.build(field.getGenericType(), entry.getValue()));
            }
        }
        return inner.nodes.get(0);
    }

    /** From its shortest constructor, given zeros and nulls. */
    private static Object blank(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> shortest = constructors(type)[0];
        Class<?>[] types = shortest.getParameterTypes();
        Object[] zeros = new Object[types.length];
        for (int at = 0; at < zeros.length; at++) zeros[at] = Array.get(Array.newInstance(types[at], 1), 0);
        return shortest.newInstance(zeros);
    }

    private static Constructor<?>[] constructors(Class<?> type) {
        if (!CONSTRUCTORS.containsKey(type)) {
            Constructor<?>[] all = type.getDeclaredConstructors();
            Arrays.sort(all, Comparator.comparingInt(Constructor::getParameterCount));
            AccessibleObject.setAccessible(all, true);
            CONSTRUCTORS.put(type, all);
        }
        return CONSTRUCTORS.get(type);
    }

    private static Map<String, Field> fields(Class<?> type) {
        if (!FIELDS.containsKey(type)) {
            Map<String, Field> found = new HashMap<>();
            for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (field.trySetAccessible()) found.putIfAbsent(field.getName(), field);
                }
            }
            FIELDS.put(type, found);
        }
        return FIELDS.get(type);
    }

    private static Class<?> erased(Type type) {
        if (type instanceof Class) return (Class<?>) type;
        if (type instanceof ParameterizedType) return erased(((ParameterizedType) type).getRawType());
        if (type instanceof WildcardType) return erased(((WildcardType) type).getUpperBounds()[0]);
        if (type instanceof TypeVariable) return erased(((TypeVariable<?>) type).getBounds()[0]);
        return Array.newInstance(erased(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
    }
}
