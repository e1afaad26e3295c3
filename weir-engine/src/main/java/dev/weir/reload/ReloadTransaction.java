package dev.weir.reload;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * One change of policy, which applies whole or not at all. For one thread.
 *
 * <p>Each part first prepares: it does all that can fail, and changes nothing that serves. It
 * leaves here what will put its work into effect, and what will undo it.
 *
 * <pre>{@code
 * try (Reload reload = new Reload(log)) {
 *   Log next = open(policy); // May throw.
 *   reload.onRollback(next::close);
 *   reload.onCommit(() -> current = next);
 *   ...
 *   reload.commit();
 * }
 * }</pre>
 */
public final class ReloadTransaction implements AutoCloseable {
  private final Consumer<RuntimeException> faults;
  private final Deque<Runnable> commits = new ArrayDeque<>();
  private final Deque<Runnable> rollbacks = new ArrayDeque<>();

  /**
   * No step should throw. If one does, {@code faults} hears of it and the other steps still run.
   */
  public ReloadTransaction(Consumer<RuntimeException> faults) {
    this.faults = faults;
  }

  /** One whose client gets the exception of any step. */
  public static ReloadTransaction strict() {
    return new ReloadTransaction(
        fault -> {
          throw fault;
        });
  }

  /** Steps run in the order in which they were added. */
  public void onCommit(Runnable step) {
    commits.addLast(step);
  }

  /** Steps run in reverse order. */
  public void onRollback(Runnable step) {
    rollbacks.addFirst(step);
  }

  public void commit() {
    rollbacks.clear();
    run(commits);
  }

  /** Rolls back, unless it has been committed. */
  @Override
  public void close() {
    commits.clear();
    run(rollbacks);
  }

  private void run(Deque<Runnable> steps) {
    for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
      try {
        step.run();
      } catch (RuntimeException e) {
        faults.accept(e);
      }
    }
  }
}
