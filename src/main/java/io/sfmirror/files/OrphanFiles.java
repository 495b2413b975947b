package io.sfmirror.files;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.sync.Problems;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/**
 * Finds the files in an object's folder that no row and no version points to, as a restored backup
 * leaves behind. Those of erased records go at once. The others may be the only copy left, so their
 * removal is held.
 */
record OrphanFiles(ReplicatedObject object, FileRemover files) {
  private static final int MOST_NAMED = 3;

  /** The folder is searched after each reconcile, and whenever every row's file is checked. */
  static boolean isSearchDue(ReplicatedObject object, Checkpoint checkpoint) {
    FilesState state = FilesState.of(checkpoint);
    Instant reconciled =
        checkpoint.position() == null ? null : checkpoint.position().reconciledAt();
    return FileField.anyIn(object.table())
        && state != null
        && (state.searchedAt() == null
            || (reconciled != null && reconciled.isAfter(state.searchedAt())));
  }

  /** It comes after the queue has been checked, which points reloaded rows to their files again. */
  void search(Problems problems) {
    AtomicLong count = new AtomicLong();
    List<String> ids = new ArrayList<>();
    List<String> paths = new ArrayList<>();
    forEach(
        (field, orphans) -> {
          List<String> erased =
              files.table().gate().keptOut().among(orphans).first(Integer.MAX_VALUE);
          files.remove(field, erased);
          orphans.stream()
              .filter(id -> !erased.contains(id))
              .filter(id -> count.incrementAndGet() <= Extent.MOST_ITEMS)
              .forEach(
                  id -> {
                    ids.add(id);
                    paths.add(files.store().pathOf(id, field));
                  });
        });
    if (count.get() > 0) {
      if (problems.raiseAndCheckHeld(problem(new Extent(count.get(), ids), paths))) {
        return;
      }
      forEach(files::remove);
    }
    problems.close(ProblemKind.ORPHAN_FILES);
  }

  private void forEach(BiConsumer<String, List<String>> action) {
    for (String field : FileField.namesIn(object.table())) {
      files
          .store()
          .forEachWithFile(
              field,
              ids -> action.accept(field, FileQueue.of(files.table(), field).unreferenced(ids)));
    }
  }

  private Problem problem(Extent extent, List<String> paths) {
    return Problem.of(
        ProblemKind.ORPHAN_FILES,
        extent,
        "%s has %s that no row points to, such as %s. Rows may have been lost, as with a restored backup, so the files were kept. Move them elsewhere, or to have them removed, run: %s"
            .formatted(
                files.store().name(),
                Plural.of(extent.size(), "file"),
                paths.stream().sorted().limit(MOST_NAMED).collect(joining(", ")),
                ProblemKind.ORPHAN_FILES.acceptCommand(object.name())));
  }
}
