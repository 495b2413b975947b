package io.sfmirror.target;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.files.FolderOwner;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.rows.IdRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What can be asked about one object's table without changing it. */
public interface ReadOnlyTable {
  boolean exists();

  /** What a folder of files knows this table by. Its id is null until one is saved. */
  FolderOwner filesOwner();

  /**
   * False for a table that no run has ever touched, whatever checkpoint is stored under its name.
   */
  boolean wasWrittenBySfmirror();

  ColumnNames columnNames();

  boolean hasColumn(String field);

  /** All but sfmirror's own. */
  List<String> columns();

  /** Whether any row has a value of the field. It reads the whole table if none has. */
  boolean holdsValuesOf(String field);

  /** Whether it has ever been synced with {@code deletes: flag}. */
  boolean canFlagRows();

  boolean isEmpty();

  /** Null if the table has no value of the field. */
  @Nullable Watermark max(FieldDescription field);

  /** What {@link #isEmpty} and {@link #max} say. */
  record Extent(boolean isEmpty, @Nullable Watermark max) {}

  /** Both for the price of one, as every run asks this of every table. */
  Extent extent(FieldDescription field);

  /** Every row, flagged ones too. */
  IdSet allRows();

  /** The rows that are not flagged as deleted. */
  IdSet liveRows();

  IdSet liveRows(IdRange range);

  /**
   * The range that begins there and has this many live rows, or all the rest if there are fewer.
   */
  IdRange rangeOf(@Nullable String after, int rows);

  IdSet flaggedRows();

  /**
   * The rows that another tool has kept and marked as deleted, as by IsDeleted. They are not
   * flagged in our way.
   */
  IdSet markedAsDeleted();

  /** The live rows whose lookup holds one of these Ids. No index of sfmirror's helps with that. */
  IdSet childrenOf(List<String> parentIds, FieldDescription lookup);

  IdSet childrenOf(IdSet parents, FieldDescription lookup);

  /**
   * The live rows of which some columns are not stored at all. That can happen only where a row is
   * stored in parts.
   */
  IdSet incompleteRows();

  /**
   * Whether {@link LockedTable#load} works on this table. A target that cannot commit rows and a
   * checkpoint together says no.
   */
  boolean takesDirectLoad();

  /**
   * Throws unless the Id is a text column and the primary key. Where there are no keys, another
   * tool's table must have no {@link #duplicateIds}.
   */
  void requireUniqueIds();

  /** The Ids that several rows have. There are none under a primary key. */
  IdSet duplicateIds();

  /** Describes each foreign key that leads from or to the table. */
  List<String> foreignKeys();

  /** Throws if a table that sfmirror may not drop has the name of the work table. */
  void requireFreeWorkName();

  /**
   * What has to change for the table to exist and hold its fields.
   *
   * @param takenOver whether another tool may have made the table. Its stamps then get indexes, and
   *     its narrow columns count as unfilled.
   * @param newIndexes fields that get an index unless they have one, although their columns exist
   */
  SchemaChange alignment(boolean takenOver, List<FieldDescription> newIndexes);

  /** The change that gives the field's column the field's own type. */
  SchemaChange retyping(FieldDescription field);

  /**
   * The statements that drop the table, if it exists, and create it. Throws if it is not sfmirror's
   * to drop.
   */
  List<String> recreateStatements();

  /**
   * The statements that create the table of versions, or align it with this table. With {@code
   * anew}, they drop it first.
   */
  List<String> versionsStatements(boolean anew);

  /** Whether there is a table of versions, which can outlast this table. */
  boolean hasVersions();

  /**
   * From here on this view describes the columns as if the change had been made. The database stays
   * as it is.
   */
  void assume(SchemaChange change);

  /** The same, as if the table had been dropped and created. */
  void assumeRecreated();
}
