package dev.weir.gateway.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.gateway.admin.AdminPaths.Entry;
import dev.weir.gateway.admin.AdminPaths.Kind;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.Service;
import dev.weir.policy.Serving;
import dev.weir.request.Target;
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
 * Answers the admin port. Access is decided before any body is read. Handlers run on threads of
 * their own, so that a slow one holds up neither traffic nor a probe.
 */
public final class AdminService implements Service, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AdminService.class);
  private static final int THREADS = 8;
  private static final int MAX_WAITING = 256;

  private final AdminPaths paths;
  private final Supplier<Serving.@Nullable Admin> settings;
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING),
          new DefaultThreadFactory("weir-admin-work", true));

  public AdminService(AdminPaths paths, Supplier<Serving.@Nullable Admin> settings) {
    this.paths = paths;
    this.settings = settings;
    workers.allowCoreThreadTimeOut(true);
  }

  @Override
  public void serve(RequestHead head, CallerStream caller) {
    Target target = Target.parse(head.target());
    if (target == null) {
      reject(Problem.BAD_TARGET, caller);
      return;
    }
    String path = target.path(true);
    String method = head.method().equals("HEAD") ? "GET" : head.method();
    List<Entry> here = paths.at(path);
    Entry entry = here.stream().filter(e -> e.method().equals(method)).findFirst().orElse(null);
    Access access = new Access(settings.get(), head);
    AdminAnswer refusal = access.refusal(entry == null ? Kind.READ : entry.kind());
    if (refusal != null || entry == null) {
      (refusal == null ? unknown(here) : refusal).send(caller);
      return;
    }
    String name = requireNonNull(entry.nameIn(path));
    if (entry.kind() == Kind.PROBE) {
      answer(entry, new AdminRequest(head, target, name, new byte[0], false)).send(caller);
      return;
    }
    new Call(
            caller,
            entry.maxBodyBytes(),
            workers,
            body -> answer(entry, new AdminRequest(head, target, name, body, access.hasToken())))
        .begin(head.hasBody(), head.contentLength());
  }

  private static AdminAnswer unknown(List<Entry> here) {
    String methods = here.stream().map(Entry::method).collect(joining(", "));
    return here.isEmpty()
        ? AdminAnswer.problem(404, "The admin port has no such path.")
        : AdminAnswer.problem(405, "This path takes " + methods + ".").with("Allow", methods);
  }

  private static AdminAnswer answer(Entry entry, AdminRequest request) {
    try {
      return entry.handler().answer(request);
    } catch (AdminException e) {
      return e.answer();
    } catch (RuntimeException e) {
      LOG.error("{} {} met an unexpected error", entry.method(), entry.path(), e);
      return AdminAnswer.problem(500, "An unexpected error, which the gateway's log describes.");
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }
}
