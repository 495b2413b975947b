package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Indexes, and the tables that say what each column means. */
class AnalystsTest extends ContractTest {
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Notes__c:textarea:32000", "Code__c:string:20");
    accounts.putField(
        Describes.lookup("OwnerId", "Group", "User").put("inlineHelpText", "Who's in charge 🙂"));
    accounts.putField(Describes.picklist("Tier__c", List.of("Gold", "O'Silver")));
    accounts.putFormula("Title__c", "Name");
    s.insert(accounts, 4);
  }

  private List<String> indexes() {
    return s.db.ownIndexes("sf_account").stream()
        .map(name -> name.replace("sf_account__", ""))
        .filter(name -> !name.matches("lastmodifieddate|systemmodstamp"))
        .toList();
  }

  @Test
  void lookupsAndListedFieldsAreIndexedFromInitOnOrWhenTheyAreAdded() {
    skipOnBabelfish("changes the names of indexes");
    s.defaults.putAll(Map.of("indexes", "lookups", "largeExtract", "2"));
    s.init();
    assertThat(indexes()).containsExactly("ownerid");
    s.load();
    assertThat(indexes()).as("after a direct load").containsExactly("ownerid");

    s.account("indexes: [lookups, code__c, Notes__c]");
    assertThat(s.run("sync").exits(Exit.OK).err()).contains("no index on Notes__c");
    assertThat(indexes()).containsExactly("code__c", "ownerid");

    accounts.putField(Describes.lookup("ParentId", "Account"));
    String id = accounts.rows().get(0).get("Id");
    accounts.update(id, Map.of("ParentId", id, "Code__c", "x".repeat(70)));
    s.passHours(1);
    s.sync();
    assertThat(indexes()).containsExactly("code__c", "ownerid", "parentid");
    s.assertMirrored(accounts);
  }

  @Test
  void fieldsAndPicklistsAreWrittenOnlyWhenTheyChange() {
    s.defaults.put("excludeFields", "Code__c");
    s.init();
    assertThat(
            s.db.rows(
                "SELECT [object_name], [field_name], [table_name], [column_name], [label], [type],"
                    + " [reference_to], [formula], [help_text] FROM {sfmirror_fields} WHERE"
                    + " [sort_order] > 7 ORDER BY [sort_order]"))
        .containsExactly(
            Arrays.asList(
                "Account",
                "OwnerId",
                "sf_account",
                "ownerid",
                "Owner Id",
                "reference",
                "Group,User",
                null,
                "Who's in charge 🙂"),
            Arrays.asList(
                "Account",
                "Tier__c",
                "sf_account",
                "tier__c",
                "Tier",
                "picklist",
                null,
                null,
                null),
            Arrays.asList(
                "Account",
                "Title__c",
                "sf_account",
                "title__c",
                "Title",
                "string",
                null,
                "Name",
                null));
    assertThat(writes(s.sync("--verbose"))).isEmpty();
    assertThat(writes(s.sync("--verbose", "--reconcile"))).isEmpty();

    ObjectNode tier = Describes.picklist("Tier__c", List.of("Gold", "O'Silver"));
    ((ObjectNode) tier.path("picklistValues").path(0))
        .put("active", false)
        .put("label", "Old gold");
    s.passHours(1);
    accounts.putField(tier);
    assertThat(writes(s.sync("--verbose")))
        .isNotEmpty()
        .allMatch(sql -> sql.contains("sfmirror_picklists"));
    assertThat(
            s.db.rows(
                "SELECT [field_name], [value], [label], CASE WHEN [active] = TRUE THEN 'yes' ELSE"
                    + " 'no' END FROM {sfmirror_picklists} ORDER BY [sort_order]"))
        .containsExactly(
            List.of("Tier__c", "Gold", "Old gold", "no"),
            List.of("Tier__c", "O'Silver", "O'Silver", "yes"));
  }

  private static List<String> writes(Result run) {
    return run.statements().stream()
        .filter(sql -> sql.matches("(?i)(insert|delete|update) .*sfmirror_(fields|picklists).*"))
        .toList();
  }

  @Test
  void theFreshnessOfAQuietTableIsThatOfItsLastSync() {
    s.load();
    s.db.execute("UPDATE {sfmirror_runs} SET [finished_at] = '2001-01-01 00:00:00'");
    Map<?, ?> file =
        (Map<?, ?>)
            new Load(LoadSettings.builder().build())
                .loadFromString(s.run("schema", "--format", "dbt").exits(Exit.OK).out());
    String query = new ObjectMapper().valueToTree(file).findValue("loaded_at_query").asText();
    assertThat(s.db.value(query)).startsWith("2001-01-01");

    s.sync().reads(0);
    assertThat(s.db.value(query)).doesNotStartWith("2001");
  }
}
