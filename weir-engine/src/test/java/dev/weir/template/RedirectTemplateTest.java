package dev.weir.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectTemplateTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {path}                           | //other.test/a   | /other.test/a
      {uri}                            | /\\other.test    | /%5Cother.test
      /{query:to}                      | ///other.test    | /other.test
      {query:to}                       | https://other.test | /https://other.test
      https://shop.test{query:to}      | .other.test      | https://shop.test/.other.test
      https://shop.test{query:to}      | @other.test      | https://shop.test/@other.test
      https://shop.test{query:to}.html | a                | https://shop.test/a.html
      https://shop.test/{path}         | /a               | https://shop.test/a
      https://shop.test/a/{query:to}   | b?c#d e          | https://shop.test/a/b%3Fc%23d%20e
      /login?next={uri}                | /a?b=%20&c       | /login?next=/a?b=%2520%26c
      /a?b={query:to}                  |                  | /a?b=
      https://{param:name}.shop.test/  | acme             | https://acme.shop.test/
      https://{param:name}.shop.test/  | other.test/      |
      https://{host}/                  | a@other.test     |
      https://{host}:8443/             | [::1]            | https://[::1]:8443/
      """)
  void aValueStaysInThePartOfTheUrlWhereThePolicyPutIt(
      String template, @Nullable String value, @Nullable String location) {
    assertThat(new RedirectTemplate(template).headerValue(placeholder -> value))
        .isEqualTo(location);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "shop.test/a",
        "//shop.test",
        "/\\shop.test",
        "ftp://shop.test",
        "https://",
        "https://{query:to}",
        "https://shop.{query:to}/",
        "https://shop.test:{query:port}",
        "https://a@shop.test",
        "{query:s}://shop.test",
        "https://{hots}/"
      })
  void aTargetWhoseHostIsInDoubtIsRefused(String template) {
    assertThatThrownBy(() -> new RedirectTemplate(template))
        .hasMessageContaining("expected a path");
  }
}
