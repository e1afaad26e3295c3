package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static dev.weir.loader.Policies.meaning;
import static dev.weir.loader.Policies.policy;
import static dev.weir.loader.Policies.resource;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.IpNetwork;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.json.JsonMapper;

/** A file as people save or paste it means what the clean one does. */
class SavedFilesTest {
  private static final String SHOP = resource("shop.yaml");
  private static final String MEANING = meaning(policy(SHOP));
  private static final String NO_BREAK = Character.toString(0xA0);
  private static final String BOM = Character.toString(0xFEFF);

  private static Policy fromBytes(byte[] bytes) throws PolicyException {
    return PolicyLoader.load(bytes, "weir.yaml", name -> null).policy();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
  void aByteOrderMarkNamesTheEncoding(Charset encoding) throws PolicyException {
    assertThat(meaning(fromBytes((BOM + SHOP).getBytes(encoding)))).isEqualTo(MEANING);
  }

  @Test
  void lineEndsSpacesAndDocumentMarksChangeNothing() {
    assertThat(
            List.of(
                SHOP.replace("\n", "\r\n"),
                SHOP.replace("\n", "\r"),
                SHOP.replace("\n", " \t\n"),
                SHOP.replace(": ", ":\t"),
                SHOP.replace(" ", NO_BREAK),
                SHOP.replace("routes", BOM + "routes"),
                "%YAML 1.2\n---\n" + SHOP + "...\n",
                SHOP + "---\n# nothing more\n"))
        .allSatisfy(text -> assertThat(meaning(policy(text))).isEqualTo(MEANING));
  }

  @Test
  void aNonBreakingSpaceInQuotesIsKept() {
    Policy policy = policy("refusal: { text: \"a" + NO_BREAK + "b\" }");
    assertThat(policy.refusal().text()).isEqualTo("a" + NO_BREAK + "b");
  }

  @Test
  void jsonMeansTheSameOnOneLineOrIndentedWithTabs() {
    Object tree = new Load(LoadSettings.builder().build()).loadFromString(SHOP);
    JsonMapper json = new JsonMapper();
    String tabs =
        json.writerWithDefaultPrettyPrinter().writeValueAsString(tree).replace("  ", "\t");
    assertThat(meaning(policy(json.writeValueAsString(tree)))).isEqualTo(MEANING);
    assertThat(meaning(policy(tabs.replace("/", "\\/")))).isEqualTo(MEANING);
  }

  @Test
  void anotherEncodingIsAnErrorAtItsFirstOddByte() {
    assertThatThrownBy(() -> fromBytes("listen: 1\n# café\n".getBytes(ISO_8859_1)))
        .hasMessage("weir.yaml:2:6: this is not UTF-8 text; save the file as UTF-8");
    assertThatThrownBy(() -> fromBytes("listen: 1".getBytes(UTF_16LE)))
        .hasMessageStartingWith("weir.yaml:1:2: ")
        .hasMessageEndingWith("save the file as UTF-8");
  }

  @Test
  void anIpv6AddressNeedsNoQuotesInAList() {
    assertThat(
            policy("trusted_proxies: [::1, 127.0.0.1, ::ffff:10.0.0.1]")
                .trustedProxies()
                .networks())
        .containsExactly(
            IpNetwork.parse("::1"), IpNetwork.parse("127.0.0.1"), IpNetwork.parse("10.0.0.1"));
    assertThat(policy("refusal: { text: 'see ::1' }").refusal().text()).isEqualTo("see ::1");
  }

  @Test
  void ownKeysGoBeforeMergedOnesAndEarlierMergesBeforeLater() {
    Policy policy =
        policy(
            """
        limits:
          a: &a { rate: 1/s, per: ip, cost: 1 }
          b: &b { rate: 2/s, per: path, mode: shadow }
          c: { <<: [*a, *b], rate: 3/s }
          d: *b
        """);
    Limit merged = policy.limits().get(2);
    assertThat(merged.rate().count()).isEqualTo(3);
    assertThat(merged.per())
        .extracting(RequestAttribute::kind)
        .containsExactly(RequestAttribute.AttributeKind.IP);
    assertThat(merged.shadow()).isTrue();
    assertThat(policy.limits().get(3).fullName()).isEqualTo("d");
  }

  @Test
  void aliasesCannotMultiplyWithoutEnd() {
    StringBuilder text = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 50; i++) {
      text.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(i, i - 1));
    }
    assertThat(errors(text.toString()))
        .singleElement()
        .asString()
        .contains("at most 1000000 keys and values");
  }

  @Test
  void nestingAndSizeAreCapped() {
    assertThat(errors("[".repeat(100_000)))
        .singleElement()
        .asString()
        .contains("more than 64 deep");
    assertThatThrownBy(() -> fromBytes(new byte[PolicyLoader.MAX_BYTES + 1]))
        .hasMessage("weir.yaml:1:1: a policy may be at most 16MB");
  }

  @Test
  void aFileIsReadOrItsAbsenceIsAProblem(@TempDir Path folder) throws IOException, PolicyException {
    Path file = folder.resolve("weir.yaml");
    assertThatThrownBy(() -> PolicyLoader.load(file, name -> null))
        .hasMessage(file + ":1:1: there is no such file");
    assertThatThrownBy(() -> PolicyLoader.load(folder, name -> null))
        .hasMessageContaining("cannot read the file");
    assertThat(meaning(PolicyLoader.load(Files.writeString(file, SHOP), name -> null).policy()))
        .isEqualTo(MEANING);
  }

  @Test
  void aDamagedFileLoadsOrHasErrorsAtPlacesWithinIt() {
    List<String> slips =
        List.of(
            "",
            " ",
            "\n",
            "\t",
            ":",
            ",",
            "{",
            "}",
            "[",
            "]",
            "\"",
            "'",
            "*",
            "&",
            "!",
            "#",
            "-",
            "?",
            "|",
            "%",
            "\\",
            "${",
            "0",
            ".",
            "/",
            "e99",
            "99999999999999999999",
            "{}",
            "[]",
            "null",
            "\\U99999999");
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      int start = random.nextInt(SHOP.length() - 8);
      String text =
          SHOP.substring(0, start)
              + slips.get(random.nextInt(slips.size()))
              + SHOP.substring(start + random.nextInt(8));
      long lines = text.lines().count();
      assertThat(errors(text))
          .as(text)
          .allMatch(error -> Integer.parseInt(error.split(":")[0]) <= lines + 1);
    }
  }
}
