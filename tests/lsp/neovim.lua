-- Drives the server through Neovim's own client, and writes what it saw as JSON.
local seen = {}
local id = (vim.lsp.start or vim.lsp.start_client)({
  cmd = vim.fn.json_decode(vim.env.SERVER),
  root_dir = vim.fn.getcwd(),
  settings = { bigolens = { model = { enabled = false } } },
})
vim.bo.filetype = "python"
vim.lsp.buf_attach_client(0, id)

local function ask(method, position)
  local params = { textDocument = vim.lsp.util.make_text_document_params(), position = position }
  return vim.lsp.buf_request_sync(0, method, params, 120000)[id].result
end

local function diagnostic(text)
  local found
  vim.wait(120000, function()
    found = vim.tbl_filter(function(each) return each.message:find(text, 1, true) end, vim.diagnostic.get(0))[1]
    return found ~= nil
  end)
  return { found.lnum, found.col, found.end_col, found.message }
end

seen.diagnostic = diagnostic("O(n)")
seen.hover = ask("textDocument/hover", { line = 1, character = 5 }).contents.value
local line = vim.api.nvim_buf_get_lines(0, 2, 3, true)[1]
vim.api.nvim_buf_set_text(0, 2, #line - #"xs)", 2, #line - #")", { "sorted(xs)" })
seen.edited = diagnostic("O(n log n)")
seen.lens = ask("textDocument/codeLens")[1].command.title
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
