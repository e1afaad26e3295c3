package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.admin.AdminRouter;
import dev.weir.gateway.source.PolicyReloader.ActivePolicy;
import dev.weir.json.StructuredOutput;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.PolicyProblem;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The admin port's paths under {@code /api/policy}. */
final class PolicyEndpoints {
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

  private interface PolicyChangeAction {
    ActivePolicy run() throws AdminException, PolicyRejectedException, IOException;
  }

  private final PolicyReloader reloader;
  private final PolicySource source;

  PolicyEndpoints(PolicyReloader reloader, PolicySource source) {
    this.reloader = reloader;
    this.source = source;
  }

  void addTo(AdminRouter paths) {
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

  private AdminResponse text() {
    ActivePolicy current = reloader.current();
    return labelled(AdminResponse.text(reloader.shown(current.held().text())), current);
  }

  private AdminResponse versions() throws AdminException {
    try {
      long current = reloader.current().version().number();
      List<StructuredOutput> all =
          source.versions().stream().map(one -> one.listed(current)).toList();
      return AdminResponse.of(
          200, "application/json", (StructuredOutput.json(all) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private AdminResponse version(AdminRequest request) throws AdminException {
    SavedPolicy saved = saved(request.name());
    ActivePolicy current = reloader.current();
    String text = reloader.shown(saved.text());
    return AdminResponse.json(
        saved
            .version()
            .listed(current.version().number())
            .with("text", text)
            .with("diff", diff(current, "version " + saved.version().number(), text)));
  }

  private AdminResponse check(AdminRequest request) {
    ActivePolicy current = reloader.current();
    List<PolicyProblem> errors = List.of();
    List<PolicyProblem> warnings = List.of();
    String diff = "";
    try {
      String text = textOf(request);
      diff = diff(current, "proposed", reloader.shown(text));
      warnings = reloader.check(text, current).warnings();
    } catch (PolicyRejectedException e) {
      errors = e.problems();
    }
    return AdminResponse.json(
        new StructuredOutput()
            .with("valid", errors.isEmpty())
            .with("errors", listed(errors))
            .with("warnings", listed(warnings))
            .with("diff", diff));
  }

  private AdminResponse change(AdminRequest request, PolicyChangeAction action)
      throws AdminException {
    if (!source.writable()) {
      throw new AdminException(409, "The policy's source is read-only: " + source.describe() + ".");
    }
    if (!reloader.gateway().isReady()) {
      throw new AdminException(503, "The gateway is stopping, so nothing changed.");
    }
    long before = reloader.current().version().number();
    try {
      ActivePolicy after = action.run();
      PolicyVersion version = after.version();
      request.logChange(
          reloader.gateway().events(),
          "the policy",
          "version " + before,
          "version " + version.number());
      StructuredOutput body =
          new StructuredOutput()
              .with("version", version.number())
              .with("hash", version.hash())
              .with("warnings", listed(after.warnings()));
      return labelled(AdminResponse.json(body), after);
    } catch (PolicyRejectedException e) {
      StructuredOutput errors = new StructuredOutput().with("errors", listed(e.problems()));
      return AdminResponse.problem(422, "The policy cannot be used, so nothing changed.", errors);
    } catch (PolicyConflictException e) {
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

  private String textOf(AdminRequest request) throws PolicyRejectedException {
    try {
      return PolicyLoader.decode(request.body(), source.name());
    } catch (PolicyException e) {
      throw new PolicyRejectedException(e.problems());
    }
  }

  /** Takes a tag that a proxy has made weak, or that has lost its quotes in a shell. */
  private static List<String> hashesOf(AdminRequest request) throws PolicyConflictException {
    String tags = request.header("if-match");
    if (tags == null || tags.strip().equals("*")) {
      return List.of();
    }
    List<String> hashes = HASH.matcher(tags).results().map(hash -> hash.group()).toList();
    if (hashes.isEmpty()) {
      throw new PolicyConflictException("If-Match is not an ETag of this path");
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

  private String diff(ActivePolicy from, String toName, String to) {
    String fromName = "version " + from.version().number();
    return PolicyDiff.between(fromName, reloader.shown(from.held().text()), toName, to);
  }

  private AdminResponse labelled(AdminResponse response, ActivePolicy current) {
    return response
        .with("ETag", '"' + current.version().hash() + '"')
        .with("Weir-Policy-Version", Long.toString(current.version().number()))
        .with("Weir-Policy-Writable", Boolean.toString(source.writable()));
  }

  private static List<StructuredOutput> listed(List<PolicyProblem> problems) {
    return problems.stream()
        .map(
            problem ->
                new StructuredOutput()
                    .with("line", problem.line())
                    .with("column", problem.column())
                    .with("cause", problem.cause()))
        .toList();
  }

  private static AdminException unavailable(IOException e) {
    return new AdminException(503, "The policy's source failed: " + e.getMessage() + ".");
  }
}
