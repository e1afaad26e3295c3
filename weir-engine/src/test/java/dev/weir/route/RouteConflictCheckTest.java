package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.route.RouteConflictCheck.RouteProblem;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouteConflictCheckTest {
  private static List<RouteProblem> check(String lines) {
    return RouteConflictCheck.check(Routes.of(lines.split(", ")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a /x, b /X/",
        "a /x/{id}, b /x/*",
        "a /**, b",
        "a /x GET, b /x HEAD",
        "a /x GET, c /x POST, b /x GET POST",
        "a /x, c /y, b /x /y",
        "b /api/{id} POST, a ~^/api/.*$",
        "b ~^/login$, a /login",
        "a ~/v\\d, b ~/v\\d",
        "b /**/x, a /*/**",
        "a ip:10.0.0.0/8, b ip:10.1.0.0/16",
        "a header:x=*, b header:x=1",
        "a @x.example @y.example, b @y.example",
        "b ~api/.*"
      })
  void aRouteThatCanNeverWinIsAnError(String routes) {
    assertThat(check(routes))
        .singleElement()
        .matches(f -> f.isError() && f.route().equals("b") && f.cause().contains("can never win"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "b /login @shop.example limit:5, a /**",
        "b /login POST limit:5, a /** @other.example",
        "b @shop.example limit:5, a @other.example",
        "b @shop.example limit:5, a @other.example limit:500",
        "b /search header:x-env=prod limit:5, a /search",
        "b limit:5, a /api/** query:debug=1",
        "b ~/v\\d/orders @shop.example limit:5, a /**"
      })
  void aLimitThatAClientCanWalkAroundIsAWarning(String routes) {
    assertThat(check(routes))
        .singleElement()
        .matches(f -> !f.isError() && f.route().equals("b"))
        .matches(f -> f.cause().contains("through route 'a', without the limit 'b/l'"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "login /login POST limit:5, rest /**",
        "login /login POST limit:5 @a.example, rest /** @a.example",
        "health /health, rest /** limit:5, other @b.example to:b",
        "a @a.example limit:5, b @b.example limit:5",
        "a /login @a.example limit:5, b /login limit:5, rest /**",
        "a /x POST header:x=1 limit:5, b /x GET",
        "office ip:10.0.0.0/8 header:x=1, rest limit:5",
        "a /x GET, b /x",
        "a /x cased, b /x",
        "a /x, b /x /y",
        "a @*.example, b @x.example",
        "a ~/api/.+, b /api/**"
      })
  void ordinaryPoliciesPassInSilence(String routes) {
    assertThat(check(routes)).isEmpty();
  }

  @Test
  void oneFaultIsFoundAmongTenThousandRoutes() {
    String[] lines =
        IntStream.rangeClosed(0, 10_000)
            .mapToObj(i -> "r" + i + " limit:5 @h" + i % 10_000 + ".example")
            .toArray(String[]::new);
    assertThat(RouteConflictCheck.check(Routes.of(lines)))
        .extracting(RouteProblem::cause)
        .containsExactly(
            "route 'r10000' can never win: all of its requests go to 'r0', "
                + "which comes first in the file");
  }
}
