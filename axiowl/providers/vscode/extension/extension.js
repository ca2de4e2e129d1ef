const { receiveExports } = require("./workbench.js");
const vscode = require("vscode");
exports.activate = (context) => { context.subscriptions.push(receiveExports()); return {wb: require("./workbench.js"), context}; };
