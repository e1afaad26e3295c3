package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminPaths;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.source.Reloader.Current;
import dev.weir.json.Outline;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.Problem;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The admin port's paths under {@code /api/policy}. */
final class PolicyEndpoints {
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

  private interface Action {
    Current run() throws AdminException, RefusedException, IOException;
  }

  private final Reloader reloader;
  private final PolicySource source;

  PolicyEndpoints(Reloader reloader, PolicySource source) {
    this.reloader = reloader;
    this.source = source;
  }

  void addTo(AdminPaths paths) {
    paths.read("GET", "/api/policy", request -> text());
    paths.read("GET", "/api/policy/versions", request -> versions());
    paths.read("GET", "/api/policy/versions/*", this::version);
    // A check changes nothing, but it can test a guess at a secret, so it needs the token too.
    paths.change("POST", "/api/policy/check", PolicyLoader.MAX_BYTES, this::check);
    paths.change(
        "PUT",
        "/api/policy",
        PolicyLoader.MAX_BYTES,
        request -> change(request, () -> reloader.replace(textOf(request), hashesOf(request))));
    paths.change(
        "POST",
        "/api/policy/rollback",
        request -> change(request, () -> reloader.rollBack(saved(versionOf(request)))));
  }

  private AdminAnswer text() {
    Current current = reloader.current();
    return labelled(AdminAnswer.text(reloader.shown(current.held().text())), current);
  }

  private AdminAnswer versions() throws AdminException {
    try {
      long current = reloader.current().version().number();
      List<Outline> all = source.versions().stream().map(one -> one.listed(current)).toList();
      return AdminAnswer.of(200, "application/json", (Outline.json(all) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private AdminAnswer version(AdminRequest request) throws AdminException {
    SavedPolicy saved = saved(request.name());
    Current current = reloader.current();
    String text = reloader.shown(saved.text());
    return AdminAnswer.json(
        saved
            .version()
            .listed(current.version().number())
            .with("text", text)
            .with("diff", diff(current, "version " + saved.version().number(), text)));
  }

  private AdminAnswer check(AdminRequest request) {
    Current current = reloader.current();
    List<Problem> errors = List.of();
    List<Problem> warnings = List.of();
    String diff = "";
    try {
      String text = textOf(request);
      diff = diff(current, "proposed", reloader.shown(text));
      warnings = reloader.check(text, current).warnings();
    } catch (RefusedException e) {
      errors = e.problems();
    }
    return AdminAnswer.json(
        new Outline()
            .with("valid", errors.isEmpty())
            .with("errors", listed(errors))
            .with("warnings", listed(warnings))
            .with("diff", diff));
  }

  private AdminAnswer change(AdminRequest request, Action action) throws AdminException {
    if (!source.writable()) {
      throw new AdminException(409, "The policy's source is read-only: " + source.describe() + ".");
    }
    if (!reloader.gateway().isReady()) {
      throw new AdminException(503, "The gateway is stopping, so nothing changed.");
    }
    long before = reloader.current().version().number();
    try {
      Current after = action.run();
      Version version = after.version();
      request.logChange(
          reloader.gateway().events(),
          "the policy",
          "version " + before,
          "version " + version.number());
      Outline body =
          new Outline()
              .with("version", version.number())
              .with("hash", version.hash())
              .with("warnings", listed(after.warnings()));
      return labelled(AdminAnswer.json(body), after);
    } catch (RefusedException e) {
      Outline errors = new Outline().with("errors", listed(e.problems()));
      return AdminAnswer.problem(422, "The policy cannot be used, so nothing changed.", errors);
    } catch (LostRaceException e) {
      throw new AdminException(
          412, "The policy has changed since it was read: " + e.getMessage() + ".");
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private SavedPolicy saved(String number) throws AdminException {
    try {
      SavedPolicy saved =
          number.matches("[0-9]{1,18}") ? source.version(Long.parseLong(number)) : null;
      if (saved == null) {
        throw new AdminException(404, "There is no such version; see /api/policy/versions.");
      }
      return saved;
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private String textOf(AdminRequest request) throws RefusedException {
    try {
      return PolicyLoader.decode(request.body(), source.name());
    } catch (PolicyException e) {
      throw new RefusedException(e.problems());
    }
  }

  /** Takes a tag that a proxy has made weak, or that has lost its quotes in a shell. */
  private static List<String> hashesOf(AdminRequest request) throws LostRaceException {
    String tags = request.header("if-match");
    if (tags == null || tags.strip().equals("*")) {
      return List.of();
    }
    List<String> hashes = HASH.matcher(tags).results().map(hash -> hash.group()).toList();
    if (hashes.isEmpty()) {
      throw new LostRaceException("If-Match is not an ETag of this path");
    }
    return hashes;
  }

  private static String versionOf(AdminRequest request) throws AdminException {
    if (request.json() instanceof Map<?, ?> body
        && String.valueOf(body.get("version")).matches("[0-9]+")) {
      return String.valueOf(body.get("version"));
    }
    throw new AdminException(400, "Name the version to go back to, as in {\"version\": 3}.");
  }

  private String diff(Current from, String toName, String to) {
    String fromName = "version " + from.version().number();
    return Diffs.between(fromName, reloader.shown(from.held().text()), toName, to);
  }

  private AdminAnswer labelled(AdminAnswer answer, Current current) {
    return answer
        .with("ETag", '"' + current.version().hash() + '"')
        .with("Weir-Policy-Version", Long.toString(current.version().number()))
        .with("Weir-Policy-Writable", Boolean.toString(source.writable()));
  }

  private static List<Outline> listed(List<Problem> problems) {
    return problems.stream()
        .map(
            problem ->
                new Outline()
                    .with("line", problem.line())
                    .with("column", problem.column())
                    .with("cause", problem.cause()))
        .toList();
  }

  private static AdminException unavailable(IOException e) {
    return new AdminException(503, "The policy's source failed: " + e.getMessage() + ".");
  }
}
