package dev.weir.gateway.webhook;

import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.json.StructuredOutput;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.PolicyProblem;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers Kubernetes' AdmissionReview. Whatever is not a labelled ConfigMap is allowed. */
final class AdmissionReviewHandler {
  private static final String API_VERSION = "admission.k8s.io/v1";
  private static final String KIND = "AdmissionReview";

  /** Its value is the key that holds the policy, so that other files can stand beside it. */
  private static final String LABEL = "weir.dev/policy";

  private AdmissionReviewHandler() {}

  static AdminResponse review(AdminRequest request) throws AdminException {
    Object review = request.json();
    if (!API_VERSION.equals(at(review, "apiVersion"))
        || !KIND.equals(at(review, "kind"))
        || !(at(review, "request", "uid") instanceof String uid)) {
      throw new AdminException(
          400, "Send an " + KIND + " of " + API_VERSION + ", with a request that has a uid.");
    }
    StructuredOutput response = validate(at(review, "request", "object")).with("uid", uid);
    return AdminResponse.json(
        new StructuredOutput()
            .with("apiVersion", API_VERSION)
            .with("kind", KIND)
            .with("response", response));
  }

  private static StructuredOutput validate(@Nullable Object object) throws AdminException {
    // One that is being deleted is still updated, to take its finalizers off.
    if (!"ConfigMap".equals(at(object, "kind"))
        || at(object, "metadata", "deletionTimestamp") != null
        || !(at(object, "metadata", "labels", LABEL) instanceof String key)) {
      return allowed(List.of());
    }
    try {
      String text = text(object, key);
      return text == null
          ? rejected(
              "this ConfigMap has no key '%s'; the label %s must name the key that holds the policy, such as weir.yaml"
                  .formatted(key, LABEL))
          : allowed(PolicyLoader.checkRemote(text, key));
    } catch (PolicyException e) {
      return rejected(String.valueOf(e.getMessage()));
    }
  }

  /** kubectl puts a file that is not UTF-8 under {@code binaryData}. */
  private static @Nullable String text(@Nullable Object configMap, String key)
      throws PolicyException, AdminException {
    if (at(configMap, "binaryData", key) instanceof String encoded) {
      try {
        return PolicyLoader.decode(Base64.getDecoder().decode(encoded), key);
      } catch (IllegalArgumentException e) {
        throw new AdminException(400, "The policy under binaryData is not base64.");
      }
    }
    return at(configMap, "data", key) instanceof String text ? text : null;
  }

  private static StructuredOutput allowed(List<PolicyProblem> warnings) {
    return new StructuredOutput().with("allowed", true).with("warnings", warnings);
  }

  /** With the code 422 or the reason Invalid, kubectl would word the error itself. */
  private static StructuredOutput rejected(String message) {
    return new StructuredOutput()
        .with("allowed", false)
        .with("status", new StructuredOutput().with("code", 400).with("message", message));
  }

  private static @Nullable Object at(@Nullable Object json, String... path) {
    Object value = json;
    for (String name : path) {
      value = value instanceof Map<?, ?> members ? members.get(name) : null;
    }
    return value;
  }
}
