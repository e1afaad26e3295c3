package dev.weir.gateway.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.gateway.admin.AdminRouter.AccessKind;
import dev.weir.gateway.admin.AdminRouter.AdminRoute;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHandler;
import dev.weir.gateway.http.RequestHead;
import dev.weir.policy.ServerSettings;
import dev.weir.request.RequestTarget;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves the admin port. Access is decided before any body is read. Handlers run on threads of
 * their own, so that a slow one holds up neither traffic nor a probe.
 */
public final class AdminService implements RequestHandler, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AdminService.class);
  private static final int THREADS = 8;
  private static final int MAX_WAITING = 256;

  private final AdminRouter paths;
  private final Supplier<ServerSettings.@Nullable AdminSettings> settings;
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING),
          new DefaultThreadFactory("weir-admin-work", true));

  public AdminService(
      AdminRouter paths, Supplier<ServerSettings.@Nullable AdminSettings> settings) {
    this.paths = paths;
    this.settings = settings;
    workers.allowCoreThreadTimeOut(true);
  }

  @Override
  public void serve(RequestHead head, ClientStream client) {
    RequestTarget target = RequestTarget.parse(head.target());
    if (target == null) {
      reject(ProblemResponse.BAD_TARGET, client);
      return;
    }
    String path = target.path(true);
    String method = head.method().equals("HEAD") ? "GET" : head.method();
    List<AdminRoute> here = paths.at(path);
    AdminRoute entry =
        here.stream().filter(e -> e.method().equals(method)).findFirst().orElse(null);
    AdminAccessCheck access = new AdminAccessCheck(settings.get(), head);
    AdminResponse refusal = access.refusal(entry == null ? AccessKind.READ : entry.kind());
    if (refusal != null || entry == null) {
      (refusal == null ? unknown(here) : refusal).send(client);
      return;
    }
    String name = requireNonNull(entry.nameIn(path));
    if (entry.kind() == AccessKind.PROBE) {
      handle(entry, new AdminRequest(head, target, name, new byte[0], false)).send(client);
      return;
    }
    new AuthorizedAdminRequest(
            client,
            entry.maxBodyBytes(),
            workers,
            body -> handle(entry, new AdminRequest(head, target, name, body, access.hasToken())))
        .begin(head.hasBody(), head.contentLength());
  }

  private static AdminResponse unknown(List<AdminRoute> here) {
    String methods = here.stream().map(AdminRoute::method).collect(joining(", "));
    return here.isEmpty()
        ? AdminResponse.problem(404, "The admin port has no such path.")
        : AdminResponse.problem(405, "This path takes " + methods + ".").with("Allow", methods);
  }

  private static AdminResponse handle(AdminRoute entry, AdminRequest request) {
    try {
      return entry.handler().handle(request);
    } catch (AdminException e) {
      return e.response();
    } catch (RuntimeException e) {
      LOG.error("{} {} failed with an unexpected error", entry.method(), entry.path(), e);
      return AdminResponse.problem(500, "An unexpected error, which the gateway's log describes.");
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }
}
