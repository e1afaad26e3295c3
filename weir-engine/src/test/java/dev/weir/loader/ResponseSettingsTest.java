package dev.weir.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.loader.edit.SecretLeakCheck;
import dev.weir.loader.edit.SecretMasker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How placeholders, redirects and files are checked. */
class ResponseSettingsTest {
  @TempDir Path folder;

  private LoadedPolicy load(String text) throws PolicyException {
    return PolicyLoader.load(text, folder.resolve("weir.yaml").toString(), name -> null);
  }

  private static String route(String keys) {
    return "routes: { a: { " + keys + " } }";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      set_headers: { A: '{clinet}' }                    | did you mean 'client'?
      response_headers: { A: 'at $http_x_team' }        | write {header:x-team}
      respond: { headers: { A: '{claims:sub}' } }       | did you mean 'claim:'?
      redirect: /new$request_uri                        | write {uri}
      fallback: { on: 404, respond: { text: gone } }    | failure_on
      """)
  void whatWouldNotWorkAsMeantIsAWarning(String keys, String cause) throws Exception {
    assertThat(load(route(keys)).warnings()).singleElement().asString().contains(cause);
  }

  @Test
  void jsonInAHeaderIsNoMistakeAndNamesNoIdentity() throws Exception {
    LoadedPolicy loaded =
        load(route("set_headers: { A: '{\"a\":{\"b\":1}}', B: 'is {client}', C: '{ip}' }"));
    assertThat(loaded.warnings()).isEmpty();
    assertThat(loaded.policy().routes().get(0).transform().identityHeaders()).containsExactly("B");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      set_headers: { A: '{claim:sub}' }       | add 'jwt'
      path: '/{id}', redirect: '/{param:di}'  | no parameter 'di'
      redirect: https://$host$request_uri     | nginx
      redirect: { to: /a, status: 304 }       | 301, 302, 303, 307 or 308
      redirect: { status: 301 }               | 'to'
      redirect: /a, to: 'http://a:1'          | forwards or redirects
      scheme: ftp                             | https
      respond: { file: none.html }            | no such file
      respond: { file: . }                    | not a regular file
      respond: { file: large.txt }            | at most 1MB
      respond: { file: weir.txt, text: a }    | one body
      """)
  void aBadValueIsAnError(String keys, String cause) throws Exception {
    Files.write(folder.resolve("large.txt"), new byte[(1 << 20) + 1]);
    assertThatThrownBy(() -> load(route(keys))).hasMessageContaining(cause);
  }

  @Test
  void aPolicyFromTheNetworkServesNoFileAndLearnsNothingOfOne() throws Exception {
    Path page = Files.writeString(folder.resolve("page.html"), "page");
    for (Path file : List.of(page, folder.resolve("none"))) {
      String text = route("respond: { file: '" + file + "' }");
      assertThatThrownBy(() -> PolicyLoader.loadReceived(text, "p", name -> null))
          .hasMessageContaining("cannot serve a file");
      assertThatThrownBy(() -> PolicyLoader.checkPushed(text, "p"))
          .hasMessageContaining("cannot serve a file");
      assertThat(PolicyLoader.checkRemote(text, "p")).isEmpty();
    }
  }

  @Test
  void anEditKeepsTheFilesThatAreServedButNamesNoOther() throws Exception {
    String current =
        route(
            "respond: { file: '" + Files.writeString(folder.resolve("page.html"), "page") + "' }");
    SecretLeakCheck guard = new SecretLeakCheck(current, new SecretMasker(), name -> null);
    assertThat(
            PolicyLoader.loadEdit(current + "\nthreads: 1", guard, "p", name -> null)
                .policy()
                .routes())
        .hasSize(1);
    for (String edited :
        List.of(current.replace("page.html", "other"), current + "\nacme_challenges: /")) {
      assertThatThrownBy(() -> PolicyLoader.loadEdit(edited, guard, "p", name -> null))
          .hasMessageContaining("cannot name a new file");
    }
  }
}
