package io.sfmirror.files;

import io.sfmirror.config.S3Config;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Removal;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.failure.Failure;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The part of the command remove that concerns a table's files. */
record FolderRemoval(ObjectTable table, FilesState state, S3Config s3) {
  /** Throws if the files are out of reach, as nothing would know of them afterwards. */
  List<Removal> plan() {
    ObjectFolder present = folderIn(state.directory());
    if (!present.exists()
        && !FilesTables.stored(table.connection(), table.spec().name()).isEmpty()) {
      throw Failure.usage(
          present.name()
              + " has files of "
              + table.spec().name()
              + ", and is not to be found from this machine. Nothing was removed.",
          "Run this where that folder is. If it is gone for good, "
              + present.howToStartEmpty()
              + ".");
    }
    // A former directory is this table's only if its note says so.
    Stream<ObjectFolder> former =
        state.formerDirectories().stream()
            .sorted()
            .map(this::folderIn)
            .filter(folder -> folder.belongsTo(table));
    return Stream.concat(former, Stream.of(present).filter(ObjectFolder::exists))
        .map(this::removalOf)
        .toList();
  }

  private ObjectFolder folderIn(String directory) {
    return ObjectFolder.storedAt(directory, s3, table.spec().object());
  }

  private Removal removalOf(ObjectFolder folder) {
    if (folder.isAnothers(table)) {
      return Removal.staying(FileFollower.NAME, folder.name(), "it has become another database's");
    }
    AtomicLong count = new AtomicLong();
    state
        .fields()
        .forEach(field -> folder.forEachFile(field, files -> count.addAndGet(files.size())));
    return Removal.of(FileFollower.NAME, folder.name(), count.get(), () -> remove(folder));
  }

  /** In this order, a run that dies can be repeated. */
  private void remove(ObjectFolder folder) {
    if (!table.wasCreatedBySfmirror()) {
      state.fields().forEach(field -> new FileColumns(table, field).clearRows());
    }
    state.fields().forEach(folder::removeField);
    StateRows<FilesTables.Stored> stored = FilesTables.STORED.on(table.connection());
    if (stored.exists()) {
      stored.delete(StateTable.TABLE_NAME.eq(table.spec().name()));
    }
    folder.release();
  }
}
