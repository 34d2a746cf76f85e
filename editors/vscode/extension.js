// Starts `fuzznet lsp` when a .rules file is opened.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("fuzznet").get("path");
  const files = vscode.workspace.createFileSystemWatcher("**/*.{rules,csv,tsv,xlsx,xlsm,xls,ods}");
  context.subscriptions.push(files);
  client = new LanguageClient(
    "fuzznet",
    "fuzznet",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "fuzznet" })),
      synchronize: { fileEvents: files },
    },
  );
  try {
    await client.start();
  } catch {
    client = undefined;
    vscode.window.showErrorMessage(`Could not run "${command} lsp". Put the full path of fuzznet in the setting fuzznet.path.`);
  }
};

exports.deactivate = () => client?.stop();
