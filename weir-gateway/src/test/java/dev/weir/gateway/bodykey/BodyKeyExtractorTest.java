package dev.weir.gateway.bodykey;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.kit.Compressed;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodyKeyExtractorTest {
  private static final String JSON = "{\"user\":\"al\"}";
  private static final String MULTIPART = "multipart/form-data; boundary=\"b\"";

  @ParameterizedTest
  @ValueSource(
      strings = {
        JSON,
        JSON + " junk",
        "\357\273\277" + JSON,
        "{\"us\\u0065r\":\"\\u0041l\\u00a0\"}",
        "{\"USER\":\" al \",\"user\":[\"AL\"],\"a\":{\"user\":\"bo\"}}",
        "/* c */ {user:'\\uff41l',n:NaN,}",
        "a=%&us%65r=+%41l&b",
        "user[]=al"
      })
  void everySpellingIsOneKeyWhateverTheTypeSays(String body) {
    for (String type : List.of("", "application/json; charset=utf-8", "text/plain", MULTIPART)) {
      assertThat(read("/user", body, type, "")).containsExactly("al");
      assertThat(read("/user", Compressed.gzip(body), type, "gzip")).containsExactly("al");
      assertThat(read("/user", body, type, "gzip")).containsExactly("al");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM", "UTF-32", "X-UTF-32LE-BOM"})
  void wideTextIsRead(String charset) {
    String body = new String(JSON.getBytes(Charset.forName(charset)), ISO_8859_1);
    assertThat(read("/user", body, "", "")).containsExactly("al");
    assertThat(read("/user", body, "a/b; charset=" + charset, "")).containsExactly("al");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"7", "7.0", "0.7e1", "7.1", "6.99999999999999999999", "\"007\"", "\"+7.0\""})
  void aNumberIsOneKeyHoweverItIsWritten(String number) {
    assertThat(read("/id", "{\"id\":" + number + "}", "", "")).containsExactly("7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\":[0,{\"b\":\"al\"}]}", "a[1][b]=al", "a.1.b=al", "a%5B1%5D.b=al"})
  void aNestedFieldIsFoundInJsonAndInForms(String body) {
    assertThat(read("/a/1/b", body, "", "")).containsExactly("al");
  }

  @ParameterizedTest
  @ValueSource(strings = {"name=\"user\"", "NAME = user", "name*=utf-8''us%65r"})
  void aMultipartFieldIsFound(String name) {
    String body = part("name=f; filename=user", "bo") + part(name, "al") + "--b--\r\n";
    assertThat(read("/user", body, MULTIPART, "")).containsExactly("al");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"user\":\"al\",\"User\":\"bo\"}",
        "{\"user\":\"bo\",\"x\":\"&user=al&\"}",
        "{\"user\":\"bo\",\"x\":@,\"user\":\"al\"}",
        "{\"user\":{\"$regex\":\"^a\"}}",
        "user=al&user=bo",
        "user=al;x=1",
        "user=%u0061l",
        "user[$ne]=bo",
        "--b\r\nContent-Disposition: form-data; name=user\r\nContent-Transfer-Encoding: base64\r\n\r\nYWw="
      })
  void aBodyThatBackendsReadDifferentlyGivesNoSingleKey(String body) {
    assertThat(read("/user", body, MULTIPART, "")).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void fractionsPastEveryIntegerTypeAreOneKey() {
    assertThat(read("/id", "{\"id\":[1e308,1e30]}", "", "")).containsExactly("" + Long.MAX_VALUE);
  }

  @Test
  void whatCannotBeReadIsNotTakenForAbsent() {
    assertThat(read("/user", "a=1", "", "")).isNull();
    assertThat(read("/user", "a=1", "", "br")).hasSize(2);
    assertThat(read("/user", "a=1", "a/b; charset=utf-7", "")).hasSize(2);
    assertThat(read("/user", "{\"a\":" + "[".repeat(2000), "", "")).hasSize(2);
  }

  private static String part(String name, String value) {
    return "--b\r\nContent-Disposition: form-data; " + name + "\r\n\r\n" + value + "\r\n";
  }

  private static List<String> read(String pointer, String body, String type, String coding) {
    HeaderList headers = new HeaderList();
    headers.add("Content-Type", type).add("Content-Encoding", coding);
    return new BodyKeyExtractor(List.of(pointer))
        .read("/", headers, body.getBytes(ISO_8859_1), 4096)
        .get(pointer);
  }
}
