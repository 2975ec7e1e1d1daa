// Answers the runner's requests. runners/base.py describes them.
#pragma once
#include <exception>
#include <new>
#include <utility>

#include "values.hpp"

namespace bigolens {

// In system.cpp, whose headers would take names that the user's code may want.
const char* next_request();
void answer_ready();
void answer_times(double wall, double cpu);
void answer_thrown(const char* what);
double wall_seconds();
double cpu_seconds();
int on_large_stack(void (*work)());

struct Nothing {};

// The compiler must assume that the value is read and changed here.
template <class T> void escape(T& value) { asm volatile("" : : "r"(&value) : "memory"); }

template <class Scope, class Parameters = typename Scope::Parameters, class Made = typename Scope::ReceiverParameters>
struct Driver;

template <class Scope, class... P, class... R> struct Driver<Scope, void(P...), void(R...)> {
    using Receiver = typename Scope::Receiver;
    double wall = 1e9, cpu = 1e9;

    void call(Receiver& receiver, std::decay_t<P>&... given) {
        (escape(receiver), ..., escape(given));
        double used = cpu_seconds(), before = wall_seconds();
        auto stop = [&] {
            double took = wall_seconds() - before, spent = cpu_seconds() - used;
            wall = took < wall ? took : wall;
            cpu = spent < cpu ? spent : cpu;
        };
        // An argument that is taken by value is moved: its copy is the caller's cost.
        if constexpr (std::is_void_v<decltype(Scope::bigolens_call(receiver, static_cast<P&&>(given)...))>) {
            Scope::bigolens_call(receiver, static_cast<P&&>(given)...);
            stop();
        } else {
            auto&& result = Scope::bigolens_call(receiver, static_cast<P&&>(given)...);
            escape(result);
            stop();
        }
    }

    // A receiver may hold arrays too large for any stack.
    template <class... Given> void call_on_new(Receiver* receiver, std::tuple<Given...>& given) {
        std::apply([&](auto&... each) { call(*receiver, each...); }, given);
        delete receiver;
    }

    void run_once(const Json& data) {
        if constexpr (requires { &Scope::bigolens_generate; }) {
            run_generated(data);
        } else {
            size_t at = 0;
            std::tuple<std::decay_t<R>...> for_receiver{built<std::decay_t<R>>(data.items[at++], {})...};
            std::tuple<std::decay_t<P>...> given{built<std::decay_t<P>>(data.items[at++], {})...};
            call_on_new(std::apply([](auto&... each) { return new Receiver(each...); }, for_receiver), given);
        }
    }

    void run_generated(const Json& data) {
        auto made = Scope::bigolens_generate(built<std::vector<long>>(data, {}));
        if constexpr (std::is_constructible_v<std::tuple<std::decay_t<P>...>, decltype(made)>) {
            std::tuple<std::decay_t<P>...> given(std::move(made));
            call_on_new(new Receiver(), given);
        } else {
            std::tuple<Receiver, std::decay_t<P>...> given(std::move(made));
            std::apply([&](auto&... each) { call(each...); }, given);
        }
    }
};

template <class Scope> void answer_all() {
    answer_ready();
    while (const char* line = next_request()) {
        Json request(line);
        Driver<Scope> driver;
        try {
            double end = wall_seconds() + request.items[0].number;
            do driver.run_once(request.items[1]);
            while (wall_seconds() < end);
            answer_times(driver.wall, driver.cpu);
        } catch (const std::exception& error) {
            answer_thrown(error.what());
        } catch (...) {
            answer_thrown("a value that is no std::exception");
        }
    }
}

template <class Scope> int serve() { return on_large_stack(answer_all<Scope>); }

}  // namespace bigolens
