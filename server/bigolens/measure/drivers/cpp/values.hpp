// Builds values of the declared types from the plain data of inputs/making.py.
#pragma once
#include <cstdlib>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace bigolens {

// The runner's JSON has no spaces, and escapes only quotes and backslashes.
struct Json {
    char first;
    double number = 0;
    std::string text;         // Of a string.
    std::vector<Json> items;  // Of an array, or the values of an object.

    explicit Json(const char*& at) : first(*at) {
        if (first == '"') {
            for (at++; *at != '"'; at++) text += *at == '\\' ? *++at : *at;
            at++;
        } else if (first == '[' || first == '{') {
            while (*at != ']' && *at != '}' && *++at != ']' && *at != '}') {
                if (first == '{') Json{at}, at++;
                items.emplace_back(at);
            }
            at++;
        } else {
            number = first == 't' ? 1 : std::strtod(at, nullptr);
            while (*at != ',' && *at != ']' && *at != '}') at++;
        }
    }
};

// Specialised for each class of the user's: `each` visits its fields in the order of the data.
template <class T> struct Fields;
template <class T> concept Record = requires { sizeof(Fields<T>); };

using Nodes = std::vector<void*>;
template <class T> void fill(T& value, const Json& data, const Nodes& nodes);

// Converts to the zero of any type, so that a constructor can be called without knowing its parameters.
struct Zero {
    template <class T> requires(!Record<T>) operator T() const { return T{}; }
};

template <class T, class... Zeros> T blank() {
    if constexpr (std::is_constructible_v<T, Zeros...> || sizeof...(Zeros) > 6) return T(Zeros{}...);
    else return blank<T, Zero, Zeros...>();
}

template <class T> T built(const Json& data, const Nodes& nodes) {
    T value = blank<T>();
    fill(value, data, nodes);
    return value;
}

template <class T> T* pointer(const Json& data, const Nodes& nodes) {
    if constexpr (Record<T>) {
        if (data.first == '{') return new T(built<T>(data, nodes));
        if (data.first != '[') return data.number < 0 ? nullptr : static_cast<T*>(nodes[data.number]);
        if constexpr (Fields<T>::has_links) {
            Nodes own;
            for (size_t at = 0; at < data.items.size(); at++) own.push_back(new T(blank<T>()));
            for (size_t at = 0; at < own.size(); at++) fill(*static_cast<T*>(own[at]), data.items[at], own);
            return static_cast<T*>(own[0]);
        }
    }
    // The zeros after the items end a text.
    size_t length = data.items.size() + data.text.size();
    T* items = static_cast<T*>(std::calloc(length + 8, sizeof(T)));
    for (size_t at = 0; at < data.items.size(); at++) new (items + at) T(built<T>(data.items[at], nodes));
    if constexpr (std::is_same_v<T, char>) data.text.copy(items, length);
    return items;
}

template <class T> void fill(T& value, const Json& data, const Nodes& nodes) {
    if constexpr (Record<T>) {
        size_t at = 0;
        Fields<T>::each(value, [&](auto& field) { fill(field, data.items[at++], nodes); });
    } else if constexpr (std::is_arithmetic_v<T>) {
        value = data.first == '"' ? data.text[0] : data.number;
    } else if constexpr (std::is_pointer_v<T>) {
        value = pointer<std::remove_cv_t<std::remove_pointer_t<T>>>(data, nodes);
    } else if constexpr (std::is_array_v<T>) {
        for (size_t at = 0; at < std::extent_v<T> && at < data.items.size(); at++) fill(value[at], data.items[at], nodes);
    } else if constexpr (requires { value.reset(value.get()); }) {
        value.reset(pointer<typename T::element_type>(data, nodes));
    } else if constexpr (requires { typename T::traits_type; }) {
        value = T(data.text.data(), data.text.size());
    } else if constexpr (requires { value.subspan(0); }) {
        value = T(pointer<typename T::value_type>(data, nodes), data.items.size());
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (auto& pair : data.items) {
            value.emplace(built<typename T::key_type>(pair.items[0], nodes), built<typename T::mapped_type>(pair.items[1], nodes));
        }
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        size_t at = 0;
        std::apply([&](auto&... part) { (fill(part, data.items[at++ % data.items.size()], nodes), ...); }, value);
    } else if constexpr (requires { typename T::container_type; }) {
        for (auto& item : data.items) value.push(built<typename T::value_type>(item, nodes));
    } else {
        value.clear();
        for (auto& item : data.items) value.insert(value.end(), built<typename T::value_type>(item, nodes));
    }
}

}  // namespace bigolens
