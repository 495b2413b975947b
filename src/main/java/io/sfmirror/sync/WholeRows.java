package io.sfmirror.sync;

import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.ReplicatedObject;
import java.util.List;

/** The work table for a commit's upserts, which several reads may add to. */
public final class WholeRows {
  private final ReplicatedObject object;
  private final Stage stage;
  private final Source source;
  private final WorkTable rows;

  public WholeRows(ReplicatedObject object, Stage stage, Source source) {
    this.object = object;
    this.stage = stage;
    this.source = source;
    this.rows = stage.table(Content.WHOLE_ROWS, object.fields());
  }

  public WorkTable staged() {
    return rows;
  }

  public void read(List<String> ids) {
    if (!ids.isEmpty()) {
      rows.load(sink -> source.readByIds(object.matching(object.fields()), ids, sink));
    }
  }

  /**
   * Those that have not arrived. A rejected row has, and so is neither asked for again nor deleted.
   */
  public IdSet lacking(IdSet ids) {
    return ids.notIn(rows.checkedIds()).notIn(stage.rejectedNow());
  }

  void readLacking(IdSet ids) {
    lacking(ids).forEachPage(this::read);
  }
}
