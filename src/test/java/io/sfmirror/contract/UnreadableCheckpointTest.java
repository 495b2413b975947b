package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A checkpoint that is damaged, or that a later release wrote, stops its own table and no other.
 */
class UnreadableCheckpointTest extends ContractTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          [state] = 'not JSON'    | 4 | is damaged
          [state] = NULL          | 4 | is damaged
          [format_version] = NULL | 4 | is damaged
          [format_version] = 2    | 2 | A newer sfmirror
          """)
  void everyCommandGoesOnWithTheOtherTables(String damage, int code, String message) {
    OrgObject accounts = s.accounts();
    OrgObject contacts = s.org.define(Describes.object("Contact", "003", "Name:string:20"));
    s.insert(accounts, 1);
    s.top.put("objects", "'*'");
    s.load();
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET " + damage + " WHERE [table_name] = 'sf_account'");
    s.insert(contacts, 1);

    for (String command : List.of("status", "sync --dry-run", "init --drop", "sync", "verify")) {
      Result result = s.run((command + " --json").split(" ")).fails(code, message, "sf_account");
      assertThat(result.json().findValuesAsText("status"))
          .as(command)
          .containsExactly("failed", "ok");
    }
    assertThat(s.run("check").exits(code).out()).contains(message, "1 can be replicated");
    s.assertMirrored(accounts);
    s.assertMirrored(contacts);

    s.target.put("tablePrefix", "other_");
    s.sync("--create-missing");
    s.json("status").exits(Exit.OK);
  }
}
