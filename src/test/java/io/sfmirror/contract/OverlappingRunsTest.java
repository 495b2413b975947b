package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.ContractTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two runs of one table, of which the second starts and ends while the first is under way. */
class OverlappingRunsTest extends ContractTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCountTakenBeforeTheOtherRunDoesNotDeleteItsRows(boolean hasStamps) {
    OrgObject accounts =
        hasStamps
            ? s.accounts()
            : s.org.define(Describes.bare("Account", "001", "Id:id", "Name:string:9"));
    s.load();
    s.on(
        "composite",
        1,
        (request, normal) -> {
          Response noRows = normal.get();
          s.insert(accounts, 3);
          s.sync().changes(inserted(3));
          return noRows;
        });

    s.sync("--full").changesNothing();
    assertThat(s.db.count("{sf_account}")).isEqualTo(3);
  }
}
