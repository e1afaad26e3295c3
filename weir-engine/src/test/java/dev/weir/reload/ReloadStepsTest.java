package dev.weir.reload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReloadStepsTest {
  private final List<String> steps = new ArrayList<>();

  @Test
  void aCommitRunsEveryStepInOrderEvenPastOneThatThrows() {
    try (ReloadTransaction reload = prepared()) {
      reload.commit();
    }
    assertThat(steps).containsExactly("use a", "bug", "use b");
  }

  @Test
  void withoutACommitEverythingIsUndoneInReverse() {
    prepared().close();
    assertThat(steps).containsExactly("undo b", "bug", "undo a");
  }

  private ReloadTransaction prepared() {
    ReloadTransaction reload = new ReloadTransaction(fault -> steps.add(fault.getMessage()));
    Runnable bug =
        () -> {
          throw new IllegalStateException("bug");
        };
    reload.onCommit(() -> steps.add("use a"));
    reload.onRollback(() -> steps.add("undo a"));
    reload.onCommit(bug);
    reload.onRollback(bug);
    reload.onCommit(() -> steps.add("use b"));
    reload.onRollback(() -> steps.add("undo b"));
    return reload;
  }
}
