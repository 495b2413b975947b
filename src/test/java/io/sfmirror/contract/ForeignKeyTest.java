package io.sfmirror.contract;

import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.TestDatabase.Kind;
import java.util.Map;
import org.junit.jupiter.api.Test;

@DependsOnSql
class ForeignKeyTest extends ContractTest {
  @Test
  void checkWarnsOfTheKeyAnEditPassesItAndADeleteThatFailsNamesIt() {
    OrgObject accounts = s.accounts();
    OrgObject contacts = s.org.define(Describes.object("Contact", "003", "AccountId:reference"));
    String account = accounts.insert(Map.of());
    contacts.insert(Map.of("AccountId", account));
    s.top.put("objects", "[Account, Contact]");
    s.load();
    String key;
    if (database.is(Kind.DUCKDB)) {
      // It cannot add a key to a table that exists, and chooses the key's name itself.
      s.db.execute(
          "CREATE TABLE {notes} ([accountid] VARCHAR REFERENCES {sf_account} ([id]))",
          "INSERT INTO {notes} VALUES ('" + account + "')");
      key = "notes_accountid_id_fkey (from notes to sf_account)";
    } else {
      s.db.execute(
          "ALTER TABLE {sf_contact} ADD CONSTRAINT [its_account] FOREIGN KEY ([accountid])"
              + " REFERENCES {sf_account} ([id])");
      key = "its_account (from sf_contact to sf_account)";
    }

    assertThat(
            s.run("check")
                .exits(Exit.OK)
                .out()
                .lines()
                .filter(line -> line.contains("foreign key")))
        .singleElement()
        .asString()
        .contains("warning", key, "Drop it");

    accounts.update(account, Map.of("Name", "Edited"));
    s.sync().changes(updated(1));
    s.assertMirrored(accounts);

    skipOnBabelfish("fails to check a foreign key in a binary collation");
    accounts.hardDelete(account);
    assertThat(s.json("sync").exits(Exit.PARTIAL).text("error"))
        .contains("A foreign key is in the way", key, "Drop that key");
  }
}
