-- For Neovim 0.8 or later. Copy this file to ~/.config/nvim/plugin/.

local function save(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.api.nvim_buf_call(buffer, function() vim.cmd("silent update") end)
  end
end

-- Half a fix does not build. So the shim's new files are saved at once, and saving one
-- of the changed files saves the others, unless the fix has been undone in one of them.
local function save_together(command)
  local files = command.arguments[1]
  for _, uri in ipairs(files.created) do
    save(vim.uri_to_bufnr(uri))
  end
  local buffers = vim.tbl_map(vim.uri_to_bufnr, files.changed)
  local group = vim.api.nvim_create_augroup("texmigrate" .. vim.fn.reltimestr(vim.fn.reltime()):gsub("%D", ""), {})
  for _, buffer in ipairs(buffers) do
    local fixed = vim.api.nvim_buf_call(buffer, vim.fn.changenr)
    vim.api.nvim_create_autocmd({ "TextChanged", "BufWritePost" }, {
      group = group,
      buffer = buffer,
      nested = true,
      callback = function(event)
        local is_undone = vim.fn.changenr() < fixed
        if is_undone or event.event == "BufWritePost" then
          vim.api.nvim_del_augroup_by_id(group)
          vim.tbl_map(save, is_undone and {} or buffers)
        end
      end,
    })
  end
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = { "cuda", "cpp", "c" },
  callback = function()
    -- The server narrows the root to the file's own repository.
    vim.lsp.start({
      name = "texmigrate",
      cmd = { "texmigrate", "lsp" },
      root_dir = vim.fn.getcwd(),
      init_options = { saveCommand = "texmigrate.saveTogether" },
      commands = { ["texmigrate.saveTogether"] = save_together },
    })
  end,
})
