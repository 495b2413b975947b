package io.sfmirror.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.StoreLocation;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The folder that {@code blobs} gives an object, and whether it is the one that its checkpoint
 * knows.
 */
record ConfiguredFolder(ReplicatedObject object) {
  /**
   * Whether the queue has every row whose file needs work, in the directory that the config names.
   */
  boolean isQueueComplete(Checkpoint checkpoint) {
    FilesState state = FilesState.of(checkpoint);
    return !FileField.anyIn(object.table())
        || (state != null
            && hasSameDirectory(state)
            && state.fullyQueued().equals(FileField.namesIn(object.table())));
  }

  /**
   * Whether every row's file has to be checked, as the queue is incomplete or the folder is new,
   * lost or was last used by another database.
   */
  boolean needsFullCheck(ObjectTable table, Checkpoint checkpoint) {
    return FileField.anyIn(object.table())
        && !(isQueueComplete(checkpoint)
            && store()
                .note()
                .filter(note -> isLastUser(note.owner(), FolderOwner.of(table)))
                .isPresent());
  }

  private static boolean isLastUser(FolderOwner owner, FolderOwner table) {
    return owner.table().equals(table.table())
        && owner.id() != null
        && owner.id().equals(table.id());
  }

  /** Whether {@code blobs} still names the directory in which the files were stored. */
  boolean hasSameDirectory(FilesState state) {
    return state.directory().equals(location().toString());
  }

  /**
   * Rebuilds what a lost checkpoint said about the files, from the folder itself. Null unless the
   * folder belongs to this table.
   */
  @Nullable FilesState findStored(ObjectTable table) {
    Set<String> fields =
        object.describe().fields().stream()
            .filter(FieldDescription::isBlob)
            .map(FieldDescription::name)
            .collect(toSet());
    boolean hasFolder =
        object.settings().storesBlobs() && !fields.isEmpty() && store().belongsTo(table);
    return hasFolder ? FilesState.in(location().toString(), fields) : null;
  }

  StoreLocation location() {
    return requireNonNull(FileSettings.locationIn(object.settings()));
  }

  /** For an object that has files. */
  ObjectFolder store() {
    return new ObjectFolder(location(), object.name());
  }

  /**
   * Throws if the object's files cannot go into its folder. A folder that has vanished is not
   * created again: its disk is more likely unmounted, and on its return would bring back erased
   * files and hide the new ones.
   */
  void requireUsable(ObjectTable table, @Nullable Checkpoint checkpoint) {
    ObjectFolder store = store();
    FilesState state = FilesState.of(checkpoint);
    if (state != null && hasSameDirectory(state) && !store.exists()) {
      throw new Failure(
          Code.FILES_FAILED,
          store.name() + " does not exist, although files were stored there.",
          (location().isS3() ? "Check 'blobs' and 's3'." : "Mount it, or correct 'blobs'.")
              + " If it is gone for good, "
              + store.howToStartEmpty()
              + ", and the next sync downloads all files again.");
    }
    store.requireUsableBy(FolderOwner.of(table), /* hasStoredFiles= */ state != null);
  }

  /**
   * Notes in the folder, and in the database, that they belong together. It comes after {@link
   * #requireUsable}.
   */
  void claim(LockedTable table) {
    FolderOwner before = FolderOwner.of(table);
    OwnerNote note = OwnerNote.claimedBy(before, store().note().orElse(null));
    // The id comes first. A folder with an id that its database lacks would lock that database out.
    if (!note.owner().equals(before)) {
      note.owner().saveId(table);
    }
    store().claim(note);
  }

  /** The problem, if the object's files cannot go into its folder. */
  Optional<Problem> obstacle(ObjectTable table, @Nullable Checkpoint checkpoint) {
    try {
      requireUsable(table, checkpoint);
      return Optional.empty();
    } catch (Failure e) {
      if (e.code() != Code.FILES_FAILED) {
        throw e;
      }
      return Optional.of(
          Problem.of(ProblemKind.UNUSABLE_FOLDER, Problem.Extent.WHOLE, e.getMessage()));
    }
  }
}
